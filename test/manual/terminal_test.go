//go:build unix

package manual

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/wait"
)

// A terminal is one bash, and a file with all that it and its jobs have printed.
type terminal struct {
	t      *testing.T
	keys   io.Writer
	screen string
	typed  int
}

// openTerminal starts in dir, with the binary on its path and no SLUICE_* variables but those in env.
func openTerminal(t *testing.T, dir, binary string, env ...string) *terminal {
	screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	require.NoError(t, err)
	defer screen.Close()
	shell := exec.Command("bash")
	shell.Dir, shell.Stdout, shell.Stderr = dir, screen, screen
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SLUICE_") })
	shell.Env = slices.Concat(inherited, env, []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH")})
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	keys, err := shell.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, shell.Start())
	term := &terminal{t: t, keys: keys, screen: screen.Name()}
	t.Cleanup(func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGTERM)
		_ = shell.Wait()
		if t.Failed() {
			t.Log(term.text())
		}
	})
	return term
}

func (term *terminal) text() string {
	text, err := os.ReadFile(term.screen)
	require.NoError(term.t, err)
	return string(text)
}

// enter types commands, and returns the last one's exit status once the shell is ready for more.
func (term *terminal) enter(commands string) (status string) {
	term.typed++
	prompt := fmt.Sprintf("prompt %d: ", term.typed)
	_, err := fmt.Fprintf(term.keys, "%s\necho \"%s$?\"\n", commands, prompt)
	require.NoError(term.t, err)
	wait.Until(term.t, "the end of "+commands, func() bool {
		_, rest, _ := strings.Cut(term.text(), prompt)
		var whole bool
		status, _, whole = strings.Cut(rest, "\n")
		return whole
	})
	return status
}
