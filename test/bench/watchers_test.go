//go:build bench

package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

// writeRows makes a CSV file of app, key and value, in the env prod.
func writeRows(t *testing.T, rows int, row func(int) (app, key, value string)) string {
	text := []byte("app,env,key,value\n")
	for i := range rows {
		app, key, value := row(i)
		text = fmt.Appendf(text, "%s,prod,%s,%s\n", app, key, value)
	}
	path := filepath.Join(t.TempDir(), "rows.csv")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

func perSecond(count *atomic.Int64, over time.Duration) float64 {
	before := count.Load()
	took := timed(func() { time.Sleep(over) })
	return float64(count.Load()-before) / took.Seconds()
}

func TestTenThousandWatchers(t *testing.T) {
	const watchers, namespaces, keys = 10_000, 100, 200
	c, got := cluster.New(t), newSamples(t)
	dsn, statements := countStatements(t, c.DSN)
	writer, reader := c.Start("").Admin, c.Start("reader", "SLUICE_MYSQL_DSN="+dsn)
	app := func(i int) string { return fmt.Sprint("fleet", i%namespaces) }
	upload(t, writer, writeRows(t, namespaces*keys, func(i int) (string, string, string) {
		return app(i), fmt.Sprint("service.setting.", i/namespaces), fmt.Sprintf("https://host.internal.example/%016x", rand.Uint64())
	}), namespaces*keys)
	// Each watcher's wait runs out, and it asks again, within the time that statements are counted.
	const wait, counted = 8 * time.Second, 10 * time.Second
	const without, with = "The reader's statements with no watchers", "The reader's statements with 10,000 idle watchers"
	got.add(without, perSecond(statements, counted), "a second")
	var f *fleet
	started := timed(func() { f = startFleet(t, reader, watchers, app, "changes=true&wait="+wait.String()) })
	got.time("10,000 watchers start at once", started)
	got.add(with, perSecond(statements, counted), "a second")

	const delay = "10,000 watchers: from the upload of a one-key change to all, p99"
	for round := range *repeats {
		file := writeRows(t, namespaces, func(i int) (string, string, string) { return app(i), "changed", fmt.Sprint(round) })
		began := time.Now()
		upload(t, writer, file, namespaces)
		got.add(delay, quantile(f.delays(began), 0.99), "s")
	}
	atMost("10,000 watchers: seconds to a one-key change, p99", got.median(delay), 1)
	atMost("10,000 watchers: the reader's peak MB", peakMB(t, reader), 600)
	// One statement more or less falls within the time, by chance.
	atMost("10,000 idle watchers: statements over those with none", got.ratio(with, without), 1.15)
}

func TestWatchersOfALargeNamespace(t *testing.T) {
	c, got, d := cluster.New(t), newSamples(t), table{app: "large", rows: 50_000, oneNamespace: true}
	writer, reader := c.Start("").Admin, c.Start("reader")
	upload(t, writer, d.csv(t), d.rows)
	// Like callers that do not ask for changes, they fetch the whole namespace each time.
	f := startFleet(t, reader, 200, func(int) string { return "large-000" }, "wait=30s")
	for round := range *repeats {
		file, began := table{app: d.app, rows: 1, edition: uint64(round + 1)}.csv(t), time.Now()
		upload(t, writer, file, 1)
		got.add("200 watchers of 50,000 keys: from an upload to the last", quantile(f.delays(began), 1), "s")
	}
	atMost("200 watchers of 50,000 keys: the reader's peak MB", peakMB(t, reader), 600)
}

func TestEightReadsOf250MiB(t *testing.T) {
	const files, rows, valueBytes = 4, 500, 128 << 10
	c, got := cluster.New(t), newSamples(t)
	writer, reader := c.Start("").Admin, c.Start("reader")
	for file := range files {
		upload(t, writer, writeRows(t, rows, func(i int) (string, string, string) {
			return "huge", fmt.Sprint("key.", file, ".", i), strings.Repeat(fmt.Sprintf("%016x", rand.Uint64()), valueBytes/16)
		}), rows)
	}
	got.time("Eight reads of 250 MiB at once", timed(func() {
		var reads sync.WaitGroup
		for range 8 {
			reads.Go(func() {
				t.Run("read", func(t *testing.T) {
					require.Greater(t, download(t, reader.URL+"/api/v1/configs/huge/prod", io.Discard), int64(files*rows*valueBytes))
				})
			})
		}
		reads.Wait()
	}))
	atMost("Eight reads of 250 MiB: the reader's peak MB", peakMB(t, reader), 600)
}
