//go:build stack

package chaos

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/chaos/history"
	"github.com/sluice/sluice/test/internal/cluster"
)

var (
	count    = flag.Int("faults", 0, "how many faults to inject; 0 is every kind once")
	only     = flag.String("only", shortPass, "a regular expression that picks faults by name")
	perRound = flag.Int("round", 20, "after how many faults work must resume")
	upgrade  = flag.Bool("upgrade", true, "start each cluster on the last release, and upgrade it under traffic")
	clusters = flag.Int("clusters", 1, "how many clusters share the faults")
)

// shortPass has a fault for each service and each server.
const shortPass = "kill ingest|freeze applier|crash after-ack|crash mid-export|kill reader|lose a leader|fail mysql over|" +
	"lose replies to COMMIT|fail s3|rekey|fill the spool|put the clock forward"

func TestTheGuaranteesHoldUnderFaults(t *testing.T) {
	if *bug != "" {
		catchBug(t)
		return
	}
	sluice, rounds := cluster.Binary(t, "crashpoints"), deal(*only, *count, *perRound)
	require.NotEmpty(t, rounds, "no fault matches -only")
	if slices.ContainsFunc(slices.Concat(rounds...), func(f fault) bool { return strings.HasPrefix(f.name, jumpClock) }) {
		sluice = buildWithMovableClock(t)
	}
	t.Logf("seed %d: %d faults in %d rounds", *seed, len(slices.Concat(rounds...)), len(rounds))
	start := startProduction
	if *upgrade {
		start = startFromLastRelease
	}
	var running sync.WaitGroup
	for i := range min(*clusters, len(rounds)) {
		var share [][]fault
		for at := i; at < len(rounds); at += *clusters {
			share = append(share, rounds[at])
		}
		running.Go(func() {
			t.Run(fmt.Sprint("cluster", i), func(t *testing.T) {
				p := start(t, sluice)
				p.report(p.suffer(share))
				if *perRound == 1 {
					t.Logf("from a loss until work had resumed: %v", p.recoveries)
				}
			})
		})
	}
	running.Wait()
}

// suffer runs the rounds, letting work resume after each, and judges the history.
func (p *production) suffer(rounds [][]fault) []history.Violation {
	p.startReleases()
	p.startFiles()
	for _, round := range rounds {
		start := time.Now()
		names := p.strike(round)
		lasted := time.Since(start)
		for service, processes := range p.processes {
			if slices.ContainsFunc(processes, ended) {
				p.record(func() { p.h.Crashes = append(p.h.Crashes, "a process of "+service+" ended by itself") })
				p.stuck.Store(true)
			}
		}
		if !p.stuck.Load() && !p.resumed() {
			p.stuck.Store(true)
		}
		if p.t.Failed() || p.stuck.Load() {
			p.t.Logf("stopped after: %s", strings.Join(names, ", "))
			break
		}
		p.t.Logf("%s for %.0fs, and %.0fs to resume: %s",
			start.Format(time.TimeOnly), lasted.Seconds(), (time.Since(start) - lasted).Seconds(), strings.Join(names, ", "))
	}
	if p.stuck.Load() {
		p.record(func() { p.h.Unfinished = append(p.h.Unfinished, "work did not resume after a round of faults") })
	}
	// A callback that was waiting when the clock went back would wait for it to catch up.
	p.toMySQL.clockShift.Add(int64(len(rounds)) * int64(time.Hour.Seconds()))
	_, p.h.LargestWrite = p.toMySQL.transactions()
	assert.NotZero(p.t, p.h.LargestWrite, "the wire saw no item being written")
	return p.judge()
}
