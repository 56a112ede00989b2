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
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/stacktest"
)

// rival returns the path of consul or etcd, installing both from conda-forge the first time.
func rival(t *testing.T, name string) string {
	prefix := filepath.Join(stacktest.Getenv(t, "STACK_TOOLS"), "bench")
	path := filepath.Join(prefix, "bin", name)
	if _, err := os.Stat(path); err != nil {
		output, err := exec.Command("micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
			"consul=1.7.3", "etcd=3.4.16").CombinedOutput()
		require.NoError(t, err, "the benchmarks need micromamba to install Consul and etcd\n%s", output)
	}
	return path
}

// daemon runs a server until the test ends, and waits until url's answer holds ready.
func daemon(t *testing.T, url, ready string, path string, args ...string) {
	cmd := exec.CommandContext(t.Context(), path, args...)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	require.Eventually(t, func() bool {
		response, err := http.Get(url)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return bytes.Contains(body, []byte(ready))
	}, time.Minute, 100*time.Millisecond, "%s did not start", path)
}

// pair is a row as both stores take it. encoding/json writes bytes as base64, which is what they want.
func pair(r row) (key, value []byte) {
	return []byte(r.app + "/prod/" + r.key), []byte(r.value + " " + r.note)
}

// startConsul runs one server with its log on disk, and returns a timed `consul kv import`.
func startConsul(t *testing.T) func(table) time.Duration {
	consul, port := rival(t, "consul"), stacktest.FreePort(t)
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

// startEtcd returns a timed load, 128 puts to a transaction, through etcd's HTTP gateway.
func startEtcd(t *testing.T) func(table) time.Duration {
	url, peer := fmt.Sprint("http://127.0.0.1:", stacktest.FreePort(t)), fmt.Sprint("http://127.0.0.1:", stacktest.FreePort(t))
	daemon(t, url+"/health", "true", rival(t, "etcd"), "--data-dir", filepath.Join(t.TempDir(), "etcd"), "--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	return func(d table) time.Duration {
		var bodies [][]byte
		for chunk := range slices.Chunk(slices.Collect(d.all()), 128) {
			var puts []any
			for _, r := range chunk {
				key, value := pair(r)
				puts = append(puts, map[string]any{"requestPut": map[string][]byte{"key": key, "value": value}})
			}
			body, err := json.Marshal(map[string]any{"success": puts})
			require.NoError(t, err)
			bodies = append(bodies, body)
		}
		return timed(func() {
			for _, body := range bodies {
				response, err := http.Post(url+"/v3/kv/txn", "application/json", bytes.NewReader(body))
				require.NoError(t, err)
				answer, err := io.ReadAll(response.Body)
				require.NoError(t, err)
				require.NoError(t, response.Body.Close())
				require.Contains(t, string(answer), `"succeeded":true`)
			}
		})
	}
}
