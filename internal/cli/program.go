package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// program is a process that sluice run has started.
type program struct {
	process   *os.Process
	variables []string
	// ended gives the exit status as a shell would: 128 and the signal's number, if a signal ended it.
	ended chan int
}

func startProgram(argv, inherited, variables []string) (*program, error) {
	command := exec.Command(argv[0], argv[1:]...)
	command.Env = slices.Concat(inherited, variables)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Start(); errors.Is(err, syscall.E2BIG) {
		return nil, errors.New("the configuration is larger than this system lets an environment be; use `sluice render` and a file")
	} else if err != nil {
		return nil, fmt.Errorf("cannot start the program: %w", err)
	}
	p := &program{process: command.Process, variables: variables, ended: make(chan int, 1)}
	go func() {
		_ = command.Wait() // the state says how it ended
		status := command.ProcessState.ExitCode()
		if wait, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
			status = 128 + int(wait.Signal())
		}
		p.ended <- status
	}()
	return p, nil
}

// signal does nothing if the program has ended, or if the system has no such signal.
func (p *program) signal(s os.Signal) { _ = p.process.Signal(s) }
