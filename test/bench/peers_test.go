//go:build bench

package bench

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var (
	apolloConfig = flag.String("apollo", "", "the URL of an Apollo config service that you run for this benchmark, which writes to it")
	apolloAdmin  = flag.String("apollo-admin", "", "the URL of its admin service")
	nacosURL     = flag.String("nacos", "", "the URL of such a Nacos, ending in /nacos")
)

// A server is a config server, as its HTTP API offers it. Neither Apollo nor Nacos may ask for a token.
type server interface {
	// writer does what must come before some rows are written, and returns what writes and publishes them.
	writer(t *testing.T, rows []row) (write func())
	readURL(app string) string
	// poll returns a request that is answered once an app changes from what it is now.
	poll(t *testing.T, app string) *http.Request
}

// besidePeers has each server take a turn at a job, once to warm up and then for each repeat. The job's apps must start with prefix.
func besidePeers(t *testing.T, servers map[string]server, what, unit string, job func(s server, prefix string) float64) {
	got := newSamples(t)
	for round := range *repeats + 1 {
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			if figure := job(servers[name], fmt.Sprint("b", time.Now().UnixMicro())); round > 0 {
				got.add(what+": "+name, figure, unit)
			}
		}
	}
}

func TestBesideApolloAndNacos(t *testing.T) {
	servers := map[string]server{"Sluice": startSluiceServer(t)}
	if *apolloConfig != "" {
		servers["Apollo"] = apollo{*apolloConfig, *apolloAdmin}
	}
	if *nacosURL != "" {
		servers["Nacos"] = nacos(*nacosURL)
	}
	for _, apps := range []int{1, 50, 500} {
		besidePeers(t, servers, fmt.Sprintf("5,000 keys into %d apps", apps), "s", func(s server, prefix string) float64 {
			return timed(s.writer(t, slices.Collect(table{app: prefix, rows: 5000, perNamespace: 5000 / apps}.all()))).Seconds()
		})
	}
	besidePeers(t, servers, "Reads of 200 keys", "a second", func(s server, prefix string) float64 {
		return wrk(t, s.readURL(publishApp(t, s, prefix)), *readFor)
	})
	besidePeers(t, servers, "5,000 long polls told, p99", "s", func(s server, prefix string) float64 {
		return quantile(pollDelays(t, s, publishApp(t, s, prefix), 5000), 0.99)
	})
}

// publishApp makes an app of 200 keys, and waits until it can be read.
func publishApp(t *testing.T, s server, prefix string) (app string) {
	rows := slices.Collect(table{app: prefix, rows: 200}.all())
	s.writer(t, rows)()
	time.Sleep(2 * time.Second) // Apollo looks for releases once a second
	require.Greater(t, download(t, s.readURL(rows[0].app), io.Discard), int64(200*80))
	return rows[0].app
}

// pollDelays returns the seconds from the start of a change until each of some waiting polls has its answer.
func pollDelays(t *testing.T, s server, app string, polls int) []float64 {
	request := s.poll(t, app)
	text, err := httputil.DumpRequestOut(request, true)
	require.NoError(t, err)
	var answers errgroup.Group
	told := make([]time.Time, polls)
	for i := range polls {
		conn, err := net.Dial("tcp", request.URL.Host)
		require.NoError(t, err)
		defer conn.Close()
		_, err = conn.Write(text)
		require.NoError(t, err)
		answers.Go(func() error {
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			length, err := io.Copy(io.Discard, response.Body)
			if told[i] = time.Now(); err == nil && (response.StatusCode != http.StatusOK || length == 0) {
				return fmt.Errorf("a poll ended with no news: %s", response.Status)
			}
			return err
		})
	}
	change := s.writer(t, []row{{app: app, key: "changed", value: "yes"}})
	time.Sleep(3 * time.Second) // the server takes the polls in
	began := time.Now()
	change()
	require.NoError(t, answers.Wait())
	var seconds []float64
	for _, at := range told {
		require.True(t, at.After(began), "a poll was answered before the change")
		seconds = append(seconds, at.Sub(began).Seconds())
	}
	return seconds
}
