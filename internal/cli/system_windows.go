package cli

import (
	"context"
	"os"
	"os/exec"
)

// passedSignals keeps sluice run alive through Ctrl-C, which the console gives to its program too.
var passedSignals = []os.Signal{os.Interrupt}

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "cmd", "/C", line)
}
