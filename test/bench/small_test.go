//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/test/cluster"
)

func TestFiveThousandRows(t *testing.T) {
	s, got := startSluice(t), newSamples(t)
	consul, etcd, embedded := startConsul(t), startEtcd(t), cluster.Embedded(t).Start("")
	const csv, xlsx, naive = "5,000 rows: Sluice, CSV", "5,000 rows: Sluice, xlsx", "5,000 rows: row by row"
	for i := range 5 {
		d := table{app: fmt.Sprint("csv", i), rows: 5000}
		file, book := d.csv(t), writeWorkbook(t, table{app: fmt.Sprint("xlsx", i), rows: d.rows}.all())
		got.time(csv, s.load(file, d.rows, 1))
		got.time(xlsx, s.load(book, d.rows, 1))
		got.time("5,000 rows: embedded, CSV", timed(func() { upload(t, embedded.Admin, file, d.rows) }))
		got.time("5,000 rows: etcd", etcd(d))
		got.time("5,000 rows: Consul", consul(d))
		got.time("5,000 rows: LOAD DATA", loadData(t, s.db, file, d.rows))
		got.time(naive, rowByRow(t, s.db, d))
	}
	atLeast("5,000-row CSV: times as fast as row by row", got.ratio(naive, csv), 8)
	atLeast("5,000-row xlsx: times as fast as row by row", got.ratio(naive, xlsx), 5)
	atLeast("5,000-row CSV: times as fast as Consul", got.ratio("5,000 rows: Consul", csv), 1)
	atLeast("5,000-row CSV: times as fast as etcd", got.ratio("5,000 rows: etcd", csv), 1)
}

func TestFiveChangedKeys(t *testing.T) {
	s, got := startSluice(t), newSamples(t)
	sizes := map[string]int{"small": 100, "large": 200_000}
	for app, rows := range sizes {
		s.load(table{app: app, rows: rows, oneNamespace: true}.csv(t), rows, 1)
	}
	quiet(t, s.db)
	for edition := range uint64(21) {
		for _, app := range []string{"small", "large"} {
			got.time("Five changed keys: "+app+" namespace", s.load(table{app: app, rows: 5, edition: edition + 1}.csv(t), 5, 1))
		}
	}
	atMost("Five changed keys: time in 200,000 keys over time in 100", got.ratio("Five changed keys: large namespace", "Five changed keys: small namespace"), 2)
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

// sendEvents sends one-row imports over 50 namespaces, and returns the time until the consumer has every change.
func (s *sluice) sendEvents(round string, sources, count int, every time.Duration) time.Duration {
	s.mu.Lock()
	s.delays = nil
	s.mu.Unlock()
	start := time.Now()
	for i := range count {
		time.Sleep(time.Until(start.Add(time.Duration(i) * every)))
		source := fmt.Sprint("erp", i%sources)
		m := message.NewMessage("", fmt.Appendf(nil, `{"specversion":"1.0","type":"sluice.import-requested.v1","id":"%s%d",
			"data":{"items":[{"app":"app%d","env":"prod","key":"k","value":"%[1]s%[2]d"}]},"source":%[4]q}`, round, i, i%50, source))
		m.Metadata[bus.KeyHeader] = source
		require.NoError(s.t, s.kafka.Publish(bus.ImportRequested, m))
	}
	require.Eventually(s.t, func() bool { s.mu.Lock(); defer s.mu.Unlock(); return len(s.delays) >= count }, 10*time.Minute, 5*time.Millisecond)
	return time.Since(start)
}

func TestEvents(t *testing.T) {
	s, got := startSluice(t), newSamples(t)
	s.sendEvents("warm-up", 10, 300, 0)
	s.sendEvents("gentle", 10, 200, 50*time.Millisecond)
	gentle := quantile(s.delays, 0.99)
	got.add("Commit to event at 20 imports a second, p99", gentle, "ms")
	atMost("Commit to event, p99 ms", gentle, 100)

	// More is offered than the target, so that the figure is what Sluice sustains.
	const count = 2000
	for _, sources := range []int{1, 10} {
		name := fmt.Sprint("One-row import events, senders: ", sources)
		rate := count / s.sendEvents(name, sources, count, time.Second/200).Seconds()
		got.add(name, rate, "a second")
		got.add(name+"; commit to event, p99", quantile(s.delays, 0.99), "ms")
		atLeast(name+"; a second", rate, 100)
	}
}
