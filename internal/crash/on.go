//go:build crashpoints

package crash

import (
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"
)

var crashAt, freezeAt = os.Getenv("SLUICE_CRASH_AT"), os.Getenv("SLUICE_FREEZE_AT")

var freeze = sync.OnceFunc(func() {
	fmt.Fprintln(os.Stderr, "freeze point:", freezeAt)
	_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	time.Sleep(time.Second) // the signal may reach another thread first
})

// At ends the process with status 86, or stops it until SIGCONT, if point is an armed one.
func At(point string) {
	switch point {
	case crashAt:
		fmt.Fprintln(os.Stderr, "crash point:", point)
		os.Exit(86)
	case freezeAt:
		freeze()
	}
}
