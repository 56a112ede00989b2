//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

// besideRelease has today's code and the last release take turns at some work, and compares the seconds that it takes.
func besideRelease(t *testing.T, what string, turns int, seconds func(side, turn int) float64) {
	got, names := newSamples(t), [2]string{what + ": today", what + ": the last release"}
	for turn := range turns {
		for _, side := range []int{turn % 2, 1 - turn%2} {
			got.add(names[side], seconds(side, turn), "s")
		}
	}
	atMost(what+": today's time over the last release's", got.ratio(names[0], names[1]), 1.1)
}

// binaries are by side.
func binaries(t *testing.T) [2]string { return [2]string{cluster.Binary(t), cluster.LastRelease(t)} }

func startBoth(t *testing.T) [2]*sluice {
	return [2]*sluice{startBinary(t, binaries(t)[0]), startBinary(t, binaries(t)[1])}
}

func TestSmallWritesBesideTheLastRelease(t *testing.T) {
	both := startBoth(t)
	besideRelease(t, "5,000 rows", 31, func(side, turn int) float64 {
		return both[side].load(table{app: fmt.Sprint("app", turn), rows: 5000}.csv(t), 5000, 1).Seconds()
	})
	besideRelease(t, "An edit", 301, func(side, turn int) float64 {
		time.Sleep(10 * time.Millisecond) // the other side finishes what its edit has left to do
		return both[side].edit(turn).Seconds()
	})
}

func TestALargeImportBesideTheLastRelease(t *testing.T) {
	d := table{app: "app", rows: *largeRows}
	file := d.csv(t)
	besideRelease(t, "A large CSV", *repeats, func(side, _ int) (seconds float64) {
		t.Run("", func(t *testing.T) {
			s := startBinary(t, binaries(t)[side])
			quiet(t, s.db)
			seconds = s.load(file, d.rows, d.rows/perNamespace).Seconds()
		})
		return seconds
	})
}

func TestReadsBesideTheLastRelease(t *testing.T) {
	file := "app,env,key,value\n"
	for layer := range 6 {
		for key := range 50 {
			file += fmt.Sprintf("%s,%s,key.%03d,a value of a usual length\n", []string{"application", "shop"}[layer%2],
				[]string{"base", "prod", "eu"}[layer/2], 30*layer+key)
		}
	}
	layers := filepath.Join(t.TempDir(), "layers.csv")
	require.NoError(t, os.WriteFile(layers, []byte(file), 0o600))
	var urls [2]string
	for side, binary := range binaries(t) {
		c := cluster.New(t)
		c.Binary = binary
		writer := c.Start("").Admin
		upload(t, writer, layers, 300)
		upload(t, writer, table{app: "read", rows: 200}.csv(t), 200)
		urls[side] = c.Start("reader").URL
	}
	for what, path := range map[string]string{"A read of 200 keys": "/configs/read-000/prod", "A read of six layers": "/resolved/shop/prod,eu"} {
		besideRelease(t, what, 11, func(side, _ int) float64 { return 1 / wrk(t, urls[side]+"/api/v1"+path, time.Second) })
	}
}

// One process may not have the descriptors for two fleets of 10,000.
func TestWatchersBesideTheLastRelease(t *testing.T) {
	var tell [2]func(round int) float64
	for side, binary := range binaries(t) {
		c := cluster.New(t)
		c.Binary = binary
		writer := c.Start("").Admin
		fillFleetApps(t, writer)
		f := startFleet(t, c.Start("reader"), 9000, fleetApp, "changes=true&wait=1m")
		tell[side] = func(round int) float64 { return f.tell(writer, round) }
	}
	besideRelease(t, "9,000 watchers told, p99", 15, func(side, turn int) float64 { return tell[side](turn) })
}
