//go:build stack

package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/wait"
)

// A process is another system's client or server. It is killed when the test ends.
type process struct {
	t       *testing.T
	logPath string
	cmd     *exec.Cmd
	exited  chan struct{}
}

// startProcess runs a program, which sees env and none of the SPRING_* or SLUICE_* variables of the test's own process.
func startProcess(t *testing.T, env []string, program string, args ...string) *process {
	t.Helper()
	p := &process{t: t, logPath: filepath.Join(t.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(p.logPath)
	require.NoError(t, err)
	defer log.Close()
	p.cmd = exec.CommandContext(t.Context(), program, args...)
	p.cmd.Dir = t.TempDir()
	p.cmd.Stdout, p.cmd.Stderr = log, log
	p.cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SPRING_") || strings.HasPrefix(v, "SLUICE_")
	}), env...)
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // finish reads the status
		close(p.exited)
	}()
	t.Cleanup(func() {
		<-p.exited
		if t.Failed() {
			text := p.log()
			t.Logf("the end of the log of %s:\n%s", program, text[max(len(text)-6000, 0):])
		}
	})
	return p
}

func (p *process) log() string {
	text, err := os.ReadFile(p.logPath)
	require.NoError(p.t, err)
	return string(text)
}

// await polls until holds says yes, and fails at once if the process ends.
func (p *process) await(what string, holds func() bool) {
	p.t.Helper()
	wait.Until(p.t, what, func() bool {
		if holds() {
			return true
		}
		select {
		case <-p.exited:
			p.t.Fatalf("it ended before %s", what)
		default:
		}
		return false
	})
}

// finish waits for the process to end well.
func (p *process) finish() {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(2 * wait.Patience):
		p.t.Fatal("it did not end")
	}
	require.True(p.t, p.cmd.ProcessState.Success())
}

func (p *process) prints(text string) {
	p.t.Helper()
	p.await("it prints "+text, func() bool { return strings.Contains(p.log(), text) })
}

// buildGo compiles one of the programs that use other systems' Go clients, which have a module of their own.
func buildGo(t *testing.T, name string) (binary string) {
	binary = filepath.Join(t.TempDir(), name)
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", "testdata/go", "-o", binary, "./"+name).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}
