//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
)

var readFor = flag.Duration("read-for", 5*time.Second, "the length of each run of reads, in whole seconds")

const readConnections = "32"

func TestReadsOf200Keys(t *testing.T) {
	c, got, d := cluster.New(t), newSamples(t), table{app: "read", rows: 200}
	upload(t, c.Start("").Admin, d.csv(t), d.rows)
	url := c.Start("reader").URL + "/api/v1/configs/read-000/prod"
	var body bytes.Buffer
	download(t, url, &body)
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
		_, _ = w.Write(body.Bytes())
	}))
	defer bare.Close()
	consulURL, etcdServer := consulWith(t, d), startEtcd(t)

	const sluice, consul, etcd, handler = "200 keys: Sluice", "200 keys: Consul", "200 keys: etcd 3.7", "200 keys: a bare handler"
	for range *repeats {
		got.add(sluice, wrk(t, url), "reads a second")
		got.add(handler, wrk(t, bare.URL), "reads a second")
		got.add(consul, wrk(t, consulURL), "reads a second")
		got.add(etcd, number(t, etcdServer.run(d, "read", readConnections, readFor.String()), `Requests/sec: (\S+)`), "reads a second")
	}
	atLeast("Reads of 200 keys: times as many as Consul", got.ratio(sluice, consul), 5)
	atLeast("Reads of 200 keys: times as many as etcd", got.ratio(sluice, etcd), 1)
	atMost("Reads of 200 keys: a bare handler's over Sluice's", got.ratio(handler, sluice), 3)
}

func TestReadsOfSixLayers(t *testing.T) {
	got, urls := newSamples(t), map[string]string{}
	const today, released = "Six layers: today", "Six layers: the last release"
	file := "app,env,key,value\n"
	for layer := range 6 {
		for key := range 50 {
			file += fmt.Sprintf("%s,%s,key.%03d,a value of a usual length\n", []string{"application", "shop"}[layer%2],
				[]string{"base", "prod", "eu"}[layer/2], 30*layer+key)
		}
	}
	path := filepath.Join(t.TempDir(), "layers.csv")
	require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
	for _, name := range []string{today, released} {
		c := cluster.New(t)
		if name == released {
			c.Binary = cluster.LastRelease(t)
		}
		upload(t, c.Start("").Admin, path, 300)
		urls[name] = c.Start("reader").URL + "/api/v1/resolved/shop/prod,eu"
	}
	for range *repeats {
		got.add(today, wrk(t, urls[today]), "reads a second")
		got.add(released, wrk(t, urls[released]), "reads a second")
	}
	atMost("Reads of six layers: the last release's over today's", got.ratio(released, today), 1.1)
}

// download copies the admin's answer from url, which must be whole, and returns its length.
func download(t *testing.T, url string, to io.Writer) int64 {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+cluster.AdminToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	n, err := io.Copy(to, response.Body)
	require.NoError(t, err)
	return n
}

// wrk returns how many times a second url is read, uncompressed.
func wrk(t *testing.T, url string) float64 {
	output, err := exec.Command("wrk", "-t1", "-c"+readConnections, fmt.Sprintf("-d%.0fs", readFor.Seconds()),
		"-H", "Authorization: Bearer "+cluster.AdminToken, url).CombinedOutput()
	require.NoError(t, err, "this benchmark needs wrk (on Debian, the package wrk)\n%s", output)
	require.NotContains(t, string(output), "Non-2xx")
	return number(t, output, `Requests/sec:\s+(\S+)`)
}

// consulWith starts Consul, and returns the URL that reads all of a table from it.
func consulWith(t *testing.T, d table) string {
	consul, port := consulProgram(t), stacktest.FreePort(t)
	address := fmt.Sprint("127.0.0.1:", port)
	settings := fmt.Sprintf("disable_update_check = true\nports { http = %d, server = %d, serf_lan = %d, serf_wan = -1, dns = -1 }",
		port, stacktest.FreePort(t), stacktest.FreePort(t))
	daemon(t, "http://"+address+"/v1/status/leader", "127.0.0.1",
		consul, "agent", "-server", "-bootstrap", "-bind=127.0.0.1", "-data-dir="+t.TempDir(), "-hcl", settings)
	var entries []map[string]any
	for r := range d.all() {
		key, value := pair(r)
		entries = append(entries, map[string]any{"key": string(key), "value": value})
	}
	feed(t, exec.Command(consul, "kv", "import", "-http-addr="+address, "-"), entries)
	return "http://" + address + "/v1/kv/" + d.app + "-000/prod/?recurse"
}

// feed runs a command with JSON on its standard input, and returns its output.
func feed(t *testing.T, cmd *exec.Cmd, input any) []byte {
	text, err := json.Marshal(input)
	require.NoError(t, err)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(text), t.Output()
	output, err := cmd.Output()
	require.NoError(t, err)
	return output
}
