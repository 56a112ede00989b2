package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Unless GOMEMLIMIT is set, the soft memory limit is half as much again as is in use, within these. Without one, uncollected
// garbage could take three times the memory that is in use. Nothing fails at the limit: the collector only works harder.
const (
	lowestLimit  = 430 << 20
	highestLimit = 500 << 20
)

func tuneCollector() {
	if os.Getenv("GOMEMLIMIT") == "" {
		fitLimit()
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300) // an applier's heap is so small that it would be collected after every few batches
	}
}

// fitLimit sets the limit, now and after each collection.
func fitLimit() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	inUse := int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
	if limit := min(max(inUse*3/2, lowestLimit), highestLimit); limit != debug.SetMemoryLimit(-1) {
		debug.SetMemoryLimit(limit)
	}
	runtime.AddCleanup(new(*int), func(struct{}) { fitLimit() }, struct{}{})
}
