//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

const keycloakVersion = "26.4.7"

// startKeycloak runs a real OpenID provider on loopback, with the realm in testdata/keycloak, and returns its issuer and a way to stop it.
func startKeycloak(t *testing.T, console string) (issuer string, stop func()) {
	home := t.TempDir()
	run := func(name string, args ...string) {
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir = home
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s: %s", name, output)
	}
	run("mvn", "--batch-mode", "--quiet", "dependency:copy", "-DoutputDirectory=.",
		"-Dartifact=org.keycloak:keycloak-quarkus-dist:"+keycloakVersion+":tar.gz")
	run("tar", "--strip-components=1", "-xzf", "keycloak-quarkus-dist-"+keycloakVersion+".tar.gz")
	require.NoError(t, os.CopyFS(filepath.Join(home, "data", "import"), os.DirFS("testdata/keycloak")))

	log, err := os.Create(filepath.Join(home, "log"))
	require.NoError(t, err)
	defer log.Close()
	port := fmt.Sprint(stacktest.FreePort(t))
	server := exec.Command(filepath.Join(home, "bin", "kc.sh"), "start-dev", "--import-realm", "--http-host=127.0.0.1", "--http-port="+port)
	server.Env = append(os.Environ(), "CONSOLE_URL="+console, "JAVA_OPTS_APPEND=-XX:TieredStopAtLevel=1")
	server.Stdout, server.Stderr = log, log
	require.NoError(t, server.Start())
	stop = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	t.Cleanup(func() {
		stop()
		if text, err := os.ReadFile(log.Name()); t.Failed() && err == nil {
			t.Logf("Keycloak's log:\n%s", text)
		}
	})

	issuer = "http://127.0.0.1:" + port + "/realms/example"
	require.True(t, wait.Within(5*time.Minute, func() bool {
		response, err := http.Get(issuer + "/.well-known/openid-configuration")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}), "still waiting until Keycloak has started")
	return issuer, stop
}
