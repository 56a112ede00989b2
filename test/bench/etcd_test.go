//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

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
		pairs[r.app+"/prod/"+r.key] = r.value + " " + r.note
	}
	text, err := json.Marshal(pairs)
	require.NoError(e.t, err)
	cmd := exec.Command(e.program, append([]string{command, e.url}, args...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(text), e.t.Output()
	output, err := cmd.Output()
	require.NoError(e.t, err)
	return output
}

// load is the time that etcd takes to store a table.
func (e etcd) load(d table, connections int) time.Duration {
	return time.Duration(number(e.t, e.run(d, "write", fmt.Sprint(connections)), `Nanoseconds: (\S+)`))
}
