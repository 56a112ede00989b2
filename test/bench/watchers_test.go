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

	"github.com/sluice/sluice/pkg/client"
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

// A fleet's watchers are spread over fleetApps namespaces of 200 keys.
const fleetApps = 100

func fleetApp(i int) string { return fmt.Sprint("fleet", i%fleetApps) }

func fillFleetApps(t *testing.T, writer *client.Client) {
	const rows = fleetApps * 200
	upload(t, writer, writeRows(t, rows, func(i int) (string, string, string) {
		return fleetApp(i), fmt.Sprint("service.setting.", i/fleetApps), fmt.Sprintf("https://host.internal.example/%016x", rand.Uint64())
	}), rows)
}

// tell changes one key in each of the fleet's apps, and returns the seconds from the upload until 99% of it have that.
func (f *fleet) tell(writer *client.Client, round int) float64 {
	file := writeRows(f.t, fleetApps, func(i int) (string, string, string) { return fleetApp(i), "changed", fmt.Sprint(round) })
	began := time.Now()
	upload(f.t, writer, file, fleetApps)
	return quantile(f.delays(began), 0.99)
}

func TestEighteenThousandWatchers(t *testing.T) {
	const watchers = 18_000
	c, got := cluster.New(t), newSamples(t)
	dsn, statements := countStatements(t, c.DSN)
	writer, reader := c.Start("").Admin, c.Start("reader", "SLUICE_MYSQL_DSN="+dsn)
	fillFleetApps(t, writer)
	// Each watcher's wait runs out, and it asks again, within the time that statements are counted.
	const wait = 20 * time.Second
	const without, with = "The reader's statements with no watchers", "The reader's statements with 18,000 idle watchers"
	got.add(without, perSecond(statements, upkeepPeriod), "a second")
	var f *fleet
	started := timed(func() { f = startFleet(t, reader, watchers, fleetApp, "changes=true&wait="+wait.String()) })
	got.time("18,000 watchers start at once", started)

	const delay = "18,000 watchers: from the upload of a one-key change to all, p99"
	for round := range *repeats {
		got.add(delay, f.tell(writer, round), "s")
	}
	before := cpuSeconds(t, reader)
	got.add(with, perSecond(statements, upkeepPeriod), "a second")
	got.add("18,000 idle watchers: the reader", 100*(cpuSeconds(t, reader)-before)/upkeepPeriod.Seconds(), "% of a core")
	atMost("18,000 watchers: seconds to a one-key change, p99", got.median(delay), 1.5)
	atMost("18,000 watchers: the reader's peak MB", peakMB(t, reader), 500)
	// One statement more or less falls within the time, by chance.
	atMost("18,000 idle watchers: statements over those with none", got.ratio(with, without), 1.15)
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
