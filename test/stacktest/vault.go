package stacktest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/wait"
)

// Vault is a test's own HashiCorp Vault on loopback, with its transit engine on.
type Vault struct {
	URL string
	// Env is what a process needs to reach it.
	Env []string
	// Run runs one of its commands as root, and returns the output.
	Run func(args ...string) string
	// Stop ends it before the test does.
	Stop func()
}

// StartVault installs Vault if need be, and starts it. It makes a key when one is first used.
func StartVault(t testing.TB) *Vault {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	install := exec.Command(filepath.Join(filepath.Dir(here), "../../deploy/tool.sh"), "vault")
	install.Stderr = t.Output()
	path, err := install.Output()
	require.NoError(t, err)

	const token = "root-for-tests"
	address := fmt.Sprint("127.0.0.1:", FreePort(t))
	vault := func(args ...string) *exec.Cmd {
		cmd := exec.Command(strings.TrimSpace(string(path)), args...)
		cmd.Env = []string{"HOME=" + t.TempDir(), "VAULT_ADDR=http://" + address, "VAULT_TOKEN=" + token}
		return cmd
	}
	server := vault("server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+token, "-dev-listen-address="+address)
	require.NoError(t, server.Start())
	stop := sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	t.Cleanup(stop)
	wait.Until(t, "Vault has started", func() bool { return vault("secrets", "enable", "transit").Run() == nil })
	run := func(args ...string) string {
		out, err := vault(args...).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return strings.TrimSpace(string(out))
	}
	env := []string{"VAULT_SERVER_URL=http://" + address, "VAULT_SERVER_TOKEN=" + token}
	return &Vault{URL: "http://" + address, Env: env, Run: run, Stop: stop}
}
