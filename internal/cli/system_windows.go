package cli

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

// passedSignals keeps sluice run alive through Ctrl-C, which the console gives to its program too.
var passedSignals = []os.Signal{os.Interrupt}

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "cmd", "/C", line)
}

// Windows has no process groups that take signals, so there a program is only its first process.

func holdsTerminal() bool { return true }

func (*program) attributes() *syscall.SysProcAttr { return nil }

func (p *program) signal(s os.Signal) { _ = p.process.Signal(s) }

func (*program) lingers() bool { return false }

func (*program) tether() (release func()) { return func() {} }
