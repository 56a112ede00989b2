//go:build crashpoints

package crash

import (
	"fmt"
	"os"
)

var armed = os.Getenv("SLUICE_CRASH_AT")

// At ends the process with status 86 if point is the armed one.
func At(point string) {
	if point == armed {
		fmt.Fprintln(os.Stderr, "crash point:", point)
		os.Exit(86)
	}
}
