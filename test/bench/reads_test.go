//go:build bench

package bench

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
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
	etcdServer := startEtcd(t)

	const sluice, etcd, handler = "200 keys: Sluice", "200 keys: etcd 3.7", "200 keys: a bare handler"
	for range *repeats {
		got.add(sluice, wrk(t, url, *readFor), "reads a second")
		got.add(handler, wrk(t, bare.URL, *readFor), "reads a second")
		got.add(etcd, number(t, etcdServer.run(d, "read", readConnections, readFor.String()), `Requests/sec: (\S+)`), "reads a second")
	}
	atLeast("Reads of 200 keys: times as many as etcd", got.ratio(sluice, etcd), 1)
	atMost("Reads of 200 keys: a bare handler's over Sluice's", got.ratio(handler, sluice), 3)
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
func wrk(t *testing.T, url string, lasting time.Duration) float64 {
	output, err := exec.Command("wrk", "-t1", "-c"+readConnections, fmt.Sprintf("-d%.0fs", lasting.Seconds()),
		"-H", "Authorization: Bearer "+cluster.AdminToken, url).CombinedOutput()
	require.NoError(t, err, "this benchmark needs wrk (on Debian, the package wrk)\n%s", output)
	require.NotContains(t, string(output), "Non-2xx")
	return number(t, output, `Requests/sec:\s+(\S+)`)
}
