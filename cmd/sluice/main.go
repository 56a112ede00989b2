// Command sluice runs Sluice's services, and is the command line for its API.
package main

import (
	"os"
	"runtime/debug"

	"github.com/sluice/sluice/internal/cli"
)

// softMemoryLimit applies unless GOMEMLIMIT is set. Without it, uncollected garbage could double the memory
// that the largest import takes. Nothing fails at the limit: the collector only works harder.
const softMemoryLimit = 430 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300) // an applier's heap is so small that it would be collected after every few batches
	}
	cli.Main()
}
