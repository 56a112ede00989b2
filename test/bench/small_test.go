//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/sluice/sluice/test/internal/cluster"
)

func TestFiveThousandRows(t *testing.T) {
	s, got := startSluice(t), newSamples(t)
	etcd, embedded := startEtcd(t), cluster.Embedded(t).Start("")
	const (
		csv, xlsx, deep = "5,000 rows: Sluice, CSV", "5,000 rows: Sluice, xlsx", "5,000 rows: Sluice, CSV, over 50 versions of each"
		naive, bulk     = "5,000 rows: row by row, with a progress row", "5,000 rows: 500-row upserts"
	)
	etcdOn := func(connections int) string { return fmt.Sprint("5,000 rows: etcd, connections: ", connections) }
	connections := []int{1, 4, 16, 40}
	// The history also warms up the broker, whose Java starts slow.
	const depth = 50
	for edition := range uint64(depth) {
		s.load(table{app: "deep", rows: 5000, edition: edition}.csv(t), 5000, 1)
	}
	quiet(t, s.db)
	for i := range 11 {
		named := func(app string) table { return table{app: fmt.Sprint(app, i), rows: 5000} }
		file, book := named("csv").csv(t), writeWorkbook(t, named("xlsx").all())
		got.time(csv, s.load(file, 5000, 1))
		got.time(xlsx, s.load(book, 5000, 1))
		got.time(bulk, upserts(t, s.db, named("bulk")))
		got.time("5,000 rows: the floor", floor(t, s.db, named("floor")))
		got.time("5,000 rows: LOAD DATA", loadData(t, s.db, named("loaded")))
		got.time("5,000 rows: embedded, CSV", timed(func() { upload(t, embedded.Admin, file, 5000) }))
		for _, n := range connections {
			got.time(etcdOn(n), etcd.load(named(fmt.Sprint("etcd", n, "-")), n))
		}
		got.time(deep, s.load(table{app: "deep", rows: 5000, edition: uint64(depth + i)}.csv(t), 5000, 1))
		got.time(naive, rowByRow(t, s.db, named("naive")))
	}
}

// The time is the import's own, from being accepted to being published, so no wait for the notifier or for a client's poll is in it.
func TestFiveChangedKeys(t *testing.T) {
	s, got := startSluice(t), newSamples(t)
	s.load(table{app: "small", rows: 100}.csv(t), 100, 1)
	s.load(table{app: "large", rows: 200_000, oneNamespace: true}.csv(t), 200_000, 1)
	for edition := range uint64(300) {
		s.load(table{app: "deep", rows: 100, edition: 1000 + edition}.csv(t), 100, 1)
	}
	quiet(t, s.db)
	for edition := range uint64(21) {
		for _, app := range []string{"small", "large", "deep"} {
			imp := upload(t, s.api, table{app: app, rows: 5, edition: edition + 1}.csv(t), 5)
			got.time("Five changed keys: "+app+" namespace", imp.FinishedAt.Sub(imp.CreatedAt))
		}
	}
	const small = "Five changed keys: small namespace"
	atMost("Five changed keys: in 200,000 keys over in 100", got.ratio("Five changed keys: large namespace", small), 2)
	atMost("Five changed keys: over 300 versions of each, over one", got.ratio("Five changed keys: deep namespace", small), 2)
}

func TestIdle(t *testing.T) {
	s, before, most := startSluice(t), map[string]float64{}, 0.0
	got := newSamples(t)
	for name, p := range s.services {
		before[name] = cpuSeconds(t, p)
	}
	took := timed(func() { time.Sleep(20 * time.Second) })
	for _, name := range []string{"ingest", "applier", "notifier", "exporter"} {
		percent := 100 * (cpuSeconds(t, s.services[name]) - before[name]) / took.Seconds()
		got.add("Idle: "+name, percent, "% of a core")
		most = max(most, percent)
	}
	atMost("Idle: the busiest service, % of a core", most, 2)
}
