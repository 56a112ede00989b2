//go:build stack

package chaos

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

// Linux has one wall clock for all processes, and Go reads it with no library that could be replaced. So for these faults
// Go's package time is built with an offset, which signals move by two hours. The monotonic clock is left to the freezes.

const jumpClock = "jump the clock of "

const clockMover = `package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func init() {
	signals, began := make(chan os.Signal, 1), time.Now()
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGUSR2)
	go func() {
		for s := range signals {
			time.WallOffset += map[os.Signal]int64{syscall.SIGUSR1: 7200, syscall.SIGUSR2: -7200}[s]
			wrong := time.Now().Round(0).Sub(began) - time.Since(began)
			fmt.Fprintln(os.Stderr, "the clock is off by", wrong.Round(time.Hour))
		}
	}()
}
`

// buildWithMovableClock compiles nearly every package again the first time, which takes some minutes.
func buildWithMovableClock(t *testing.T) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	path := filepath.Join(strings.TrimSpace(string(root)), "src", "time", "time.go")
	const reading = "func Now() Time {\n\tsec, nsec, mono := runtimeNow()\n"
	return buildWith(t, map[string]string{
		path: replaced(t, path, reading, reading+"\tsec += WallOffset\n") + "\nvar WallOffset int64\n",
		filepath.Join(cluster.Root(), "cmd", "sluice", "clock.go"): clockMover,
	})
}

func clockFaults() (all []fault) {
	for _, service := range services {
		all = append(all, fault{jumpClock + service, []string{service}, func(p *production) { p.jumpClock(p.busy(service)) }})
	}
	return all
}

// jumpClock puts a process's clock two hours ahead, then two hours behind, and then right.
func (p *production) jumpClock(victim *cluster.Process) {
	move := func(signal syscall.Signal, offBy time.Duration) {
		said := func() int { return strings.Count(victim.Log(), fmt.Sprintln("the clock is off by", offBy)) }
		before := said()
		victim.Signal(signal)
		p.await("the clock to jump", func() bool { return said() > before })
	}
	move(syscall.SIGUSR1, 2*time.Hour)
	time.Sleep(6 * time.Second)
	move(syscall.SIGUSR2, 0)
	move(syscall.SIGUSR2, -2*time.Hour)
	time.Sleep(6 * time.Second)
	move(syscall.SIGUSR1, 0)
}
