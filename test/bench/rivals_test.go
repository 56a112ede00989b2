//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// consulProgram installs Consul from conda-forge the first time. It has no newer one.
func consulProgram(t *testing.T) string {
	prefix := filepath.Join(stacktest.Getenv(t, "STACK_TOOLS"), "bench")
	path := filepath.Join(prefix, "bin", "consul")
	if _, err := os.Stat(path); err != nil {
		output, err := exec.Command("micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
			"consul=1.7.3").CombinedOutput()
		require.NoError(t, err, "the benchmarks need micromamba to install Consul\n%s", output)
	}
	return path
}

// daemon runs a server until the test ends, and waits until url's answer holds ready.
func daemon(t *testing.T, url, ready string, path string, args ...string) {
	cmd := exec.CommandContext(t.Context(), path, args...)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	wait.Until(t, url+" answers", func() bool {
		response, err := http.Get(url)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return bytes.Contains(body, []byte(ready))
	})
}

// pair is a row as both stores take it. encoding/json writes bytes as base64, which is what they want.
func pair(r row) (key, value []byte) {
	return []byte(r.app + "/prod/" + r.key), []byte(r.value + " " + r.note)
}

// startConsul runs one server with its log on disk, and returns a timed `consul kv import`.
func startConsul(t *testing.T) func(table) time.Duration {
	consul, port := consulProgram(t), stacktest.FreePort(t)
	address := fmt.Sprint("127.0.0.1:", port)
	daemon(t, "http://"+address+"/v1/status/leader", "127.0.0.1", consul, "agent", "-server", "-bootstrap", "-bind=127.0.0.1", "-data-dir="+t.TempDir(),
		"-hcl", fmt.Sprintf("disable_update_check = true\nports { http = %d, server = %d, serf_lan = %d, serf_wan = -1, dns = -1 }", port, stacktest.FreePort(t), stacktest.FreePort(t)))
	return func(d table) time.Duration {
		var entries []map[string]any
		for r := range d.all() {
			key, value := pair(r)
			entries = append(entries, map[string]any{"key": string(key), "value": value})
		}
		text, err := json.Marshal(entries)
		require.NoError(t, err)
		cmd := exec.Command(consul, "kv", "import", "-http-addr="+address, "-")
		cmd.Stdin, cmd.Stderr = bytes.NewReader(text), t.Output()
		return timed(func() { require.NoError(t, cmd.Run()) })
	}
}

// etcd is a server of the module in etcd/, whose program also drives etcd's own client.
type etcd struct {
	t            *testing.T
	program, url string
}

func startEtcd(t *testing.T) etcd {
	program := filepath.Join(cluster.Root(), "bin", "bench", "etcd")
	output, err := exec.Command("go", "build", "-C", "etcd", "-buildvcs=false", "-o", program, ".").CombinedOutput()
	require.NoError(t, err, "%s", output)
	url, peer := fmt.Sprint("http://127.0.0.1:", stacktest.FreePort(t)), fmt.Sprint("http://127.0.0.1:", stacktest.FreePort(t))
	daemon(t, url+"/health", "true", program, "serve", filepath.Join(t.TempDir(), "etcd"), url, peer)
	return etcd{t, program, url}
}

// run gives the program a table's rows, and returns its output.
func (e etcd) run(d table, command string, args ...string) []byte {
	pairs := map[string]string{}
	for r := range d.all() {
		key, value := pair(r)
		pairs[string(key)] = string(value)
	}
	return feed(e.t, exec.Command(e.program, append([]string{command, e.url}, args...)...), pairs)
}

// load is the time that etcd takes to store a table.
func (e etcd) load(d table, connections int) time.Duration {
	return time.Duration(number(e.t, e.run(d, "write", fmt.Sprint(connections)), `Nanoseconds: (\S+)`))
}
