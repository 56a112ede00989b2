//go:build unix

package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// passedSignals are those that sluice run hands to its program.
var passedSignals = []os.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH,
}

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}

// holdsTerminal reports whether this command is a terminal's foreground job.
func holdsTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

// attributes gives a program that is apart a whole session. In a mere group, reading the terminal would stop it.
func (p *program) attributes() *syscall.SysProcAttr {
	adoptOrphans(false)
	return &syscall.SysProcAttr{Setsid: p.apart}
}

// whole is what a signal for all of the program is sent to.
func (p *program) whole() int {
	if p.apart {
		return -p.process.Pid
	}
	return p.process.Pid
}

// signal sends what ends a program to all of it. The rest, such as SIGHUP for a reload, would kill a server's workers.
func (p *program) signal(s os.Signal) {
	switch {
	case !p.apart && (s == syscall.SIGINT || s == syscall.SIGQUIT || s == syscall.SIGWINCH): // the terminal has sent it
	case s == syscall.SIGINT || s == syscall.SIGQUIT || s == syscall.SIGTERM || s == syscall.SIGKILL:
		p.stopping.Store(true)
		adoptOrphans(p.apart)
		_ = syscall.Kill(p.whole(), s.(syscall.Signal)) // it has ended
	default:
		_ = p.process.Signal(s) // it has ended
	}
}

// lingers reports whether anything is left of a program whose first process has ended.
func (p *program) lingers() bool {
	for p.apart {
		if reaped, _ := syscall.Wait4(p.whole(), nil, syscall.WNOHANG, nil); reaped <= 0 {
			return syscall.Kill(p.whole(), 0) == nil
		}
	}
	return false
}

// tether has the program killed if this process is, by a shell that waits on a pipe until release. An image with no shell
// does without: there this process is the first, and its end is that of all.
func (p *program) tether() (release func()) {
	guard := exec.Command("/bin/sh", "-c", `read -r _ || kill -s KILL -- "$0"`, strconv.Itoa(p.whole()))
	guard.Env, guard.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	pipe, err := guard.StdinPipe()
	if err != nil || guard.Start() != nil {
		return func() {}
	}
	return func() {
		fmt.Fprintln(pipe)
		_ = guard.Wait() // it has nothing to say
	}
}
