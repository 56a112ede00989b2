package cli

import (
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"
)

// program is a process that sluice run has started, with all that it starts in turn.
type program struct {
	variables   []string
	stopTimeout time.Duration
	// apart gives it a process group of its own, so that a signal reaches all of it, and once. Otherwise it shares this
	// command's terminal, which signals it directly.
	apart bool

	process *os.Process
	// stopping is true once it has been told to end.
	stopping atomic.Bool
	// ended gives the exit status as a shell would: 128 and the signal's number, if a signal ended it.
	ended chan int
}

func (p *program) start(argv, inherited []string) error {
	command := exec.Command(argv[0], argv[1:]...)
	command.Env = slices.Concat(inherited, p.variables)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.SysProcAttr = p.attributes()
	if err := command.Start(); err != nil {
		return err
	}
	p.process, p.ended = command.Process, make(chan int, 1)
	release := p.tether()
	go func() {
		_ = command.Wait() // the state says how it ended
		status := command.ProcessState.ExitCode()
		if wait, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
			status = 128 + int(wait.Signal())
		}
		// A start script may end before what it has started.
		if p.stopping.Load() && !p.awaitRest(p.stopTimeout) {
			p.signal(os.Kill)
			p.awaitRest(time.Second)
		}
		release()
		p.ended <- status
	}()
	return nil
}

func (p *program) awaitRest(limit time.Duration) (gone bool) {
	for deadline := time.Now().Add(limit); p.lingers(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
