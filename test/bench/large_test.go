//go:build bench

package bench

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

const (
	fresh, same, changed = "Large CSV: new", "Large CSV: unchanged", "Large CSV: all changed"
	tenth, bare, loaded  = "A tenth of it: new", "Large: the floor", "Large: LOAD DATA"
	toCSV, quick         = "Export: CSV", "Export: mysql --quick"
	items, itemsLater    = "Export: CONFIG_ITEMS, CSV", "Export: CONFIG_ITEMS, CSV, once every item has changed"
	toXLSX, bareWrite    = "Export: xlsx", "Export: excelize writing alone"
)

// TestLarge gives each repeat new processes and an empty database.
func TestLarge(t *testing.T) {
	got, d := newSamples(t), table{app: "app", rows: *largeRows}
	first, second := d.csv(t), table{app: d.app, rows: d.rows, edition: 1}.csv(t)
	namespaces := d.rows / perNamespace
	for range *repeats {
		t.Run("csv", func(t *testing.T) {
			s := startSluice(t)
			measure := func(name string, work func() time.Duration) { quiet(t, s.db); got.time(name, work()) }
			measure(bare, func() time.Duration { return floor(t, s.db, d) })
			measure(fresh, func() time.Duration { return s.load(first, d.rows, namespaces) })
			measure(same, func() time.Duration { return s.load(first, 0, 0) })
			got.time(items, export(t, s.services["exporter"], "CONFIG_ITEMS", "csv", d.rows))
			measure(changed, func() time.Duration { return s.load(second, d.rows, namespaces) })
			awaitWatermarks(t, s.db)
			quiet(t, s.db)
			got.time(itemsLater, export(t, s.services["exporter"], "CONFIG_ITEMS", "csv", d.rows))
			got.add("Batch transaction: p99 is at most", s.stageP99(), "ms")
			for _, name := range []string{"ingest", "applier", "notifier", "exporter"} {
				got.add("Peak memory: "+name, peakMB(t, s.services[name]), "MB")
			}
		})
		t.Run("references", func(t *testing.T) {
			s, rows := startSluice(t), slices.Collect(d.all())
			quiet(t, s.db)
			got.time(tenth, s.load(table{app: "tenth", rows: d.rows / 10}.csv(t), d.rows/10, namespaces/10))
			got.add("Peak memory: ingest, for a tenth of it", peakMB(t, s.services["ingest"]), "MB")
			quiet(t, s.db)
			got.time(bareWrite, timed(func() { writeWorkbook(t, slices.Values(rows)) }))
			quiet(t, s.db)
			got.time(loaded, loadData(t, s.db, d))
			quiet(t, s.db)
			got.time("Large: 500-row upserts", upserts(t, s.db, d))
			quiet(t, s.db)
			got.time(quick, mysqlQuick(t, s.cluster.DSN, plainQuery, 140*d.rows))
			got.time(toCSV, export(t, s.services["exporter"], "PLAIN", "csv", d.rows))
			got.time(toXLSX, export(t, s.services["exporter"], "PLAIN", "xlsx", d.rows))
		})
	}
	for _, name := range []string{fresh, changed} {
		atMost(name+", over the floor", got.ratio(name, bare), 1.5)
	}
	atMost("Large CSV over a tenth of it", got.ratio(fresh, tenth), 12)
	atMost("Unchanged over new", got.ratio(same, fresh), 0.4)
	atMost("Peak MB: ingest, CSV", got.median("Peak memory: ingest"), 300)
	atMost("Peak MB: the largest other service", max(got.median("Peak memory: applier"), got.median("Peak memory: notifier"), got.median("Peak memory: exporter")), 150)
	atMost("Batch transaction, p99 ms", got.median("Batch transaction: p99 is at most"), 100)
	atMost("CSV export over mysql --quick", got.ratio(toCSV, quick), 2)
	atMost("CONFIG_ITEMS as CSV over that scan", got.ratio(items, quick), 2.5)
	atMost("The same once every item has changed", got.ratio(itemsLater, quick), 2.5)
	atMost("xlsx export over excelize's write", got.ratio(toXLSX, bareWrite), 1)
}

// awaitWatermarks waits until the applier has brought every namespace's heads up to date.
func awaitWatermarks(t *testing.T, db *sql.DB) {
	require.True(t, wait.Within(10*time.Minute, func() bool {
		var trailing bool
		err := db.QueryRow(`SELECT EXISTS (SELECT 1 FROM namespaces n LEFT JOIN watermarks w ON w.id = n.id
			WHERE n.revision > 1 AND n.revision > COALESCE(w.revision, 0))`).Scan(&trailing)
		return err == nil && !trailing
	}), "still waiting until the heads are written")
}

// TestWorkbookBesideCSV imports the same rows from each format, into new processes and an empty database.
func TestWorkbookBesideCSV(t *testing.T) {
	got, d := newSamples(t), table{app: "app", rows: *largeRows}
	files := map[string]string{"CSV": d.csv(t), "xlsx": writeWorkbook(t, d.all())}
	for range *repeats {
		for _, format := range []string{"CSV", "xlsx"} {
			t.Run(format, func(t *testing.T) {
				s := startSluice(t)
				quiet(t, s.db)
				got.time("Large import from "+format, s.load(files[format], d.rows, d.rows/perNamespace))
				got.add("Peak memory: ingest, "+format, peakMB(t, s.services["ingest"]), "MB")
			})
		}
	}
	atMost("Large xlsx over its CSV", got.ratio("Large import from xlsx", "Large import from CSV"), 1.3)
	atMost("Peak memory of ingest, xlsx over CSV", got.ratio("Peak memory: ingest, xlsx", "Peak memory: ingest, CSV"), 1)
}

// export is the time from the request until the file has been downloaded.
func export(t *testing.T, from *cluster.Process, report, format string, rows int) time.Duration {
	out, err := os.Create(filepath.Join(t.TempDir(), "export"))
	require.NoError(t, err)
	defer out.Close()
	return timed(func() {
		file, err := from.Admin.Export(t.Context(), events.ExportRequest{
			ReportCode: report, Format: format, Fields: []string{"app", "env", "key", "value", "description"}, MaxRows: rows,
		}, out)
		require.NoError(t, err)
		require.Equal(t, rows, file.Rows)
	})
}

func TestEmbeddedLarge(t *testing.T) {
	got, d := newSamples(t), table{app: "app", rows: *largeRows}
	server, first := cluster.Embedded(t).Start(""), d.csv(t)
	got.time("Embedded, large CSV: new", timed(func() { upload(t, server.Admin, first, d.rows) }))
	got.time("Embedded, large CSV: unchanged", timed(func() { upload(t, server.Admin, first, 0) }))
	got.time("Embedded, export: CONFIG_ITEMS, CSV", export(t, server, "CONFIG_ITEMS", "csv", d.rows))
	got.add("Embedded: peak memory", peakMB(t, server), "MB")
}

// The small work is another principal's: one sender's imports wait for its earlier ones to be read, to keep their order.
func TestSmallWorkDuringALargeImport(t *testing.T) {
	s, got := startSluice(t), newSamples(t)
	other, err := client.New(s.services["ingest"].URL, otherToken)
	require.NoError(t, err)
	large := s.cluster.Command("import", table{app: "app", rows: *largeRows}.csv(t), "--server", s.services["ingest"].URL)
	quiet(t, s.db)
	require.NoError(t, large.Start())
	ended := make(chan error, 1)
	go func() { ended <- large.Wait() }()
	var edits, imports []float64
	for i := uint64(0); len(ended) == 0; i++ {
		for n := range 5 {
			edits = append(edits, 1000*timed(func() {
				_, err := other.Set(t.Context(), "edited", "prod", "k", events.Edit{Value: fmt.Sprint(i, n)}, client.AnyVersion)
				require.NoError(t, err)
			}).Seconds())
			time.Sleep(50 * time.Millisecond)
		}
		imports = append(imports, s.loadAs(other, table{app: "small", rows: 100, edition: i}.csv(t), 100, 1).Seconds())
	}
	require.NoError(t, <-ended)
	got.add(fmt.Sprintf("During a large import: an edit, p99 of %d", len(edits)), quantile(edits, 0.99), "ms")
	got.add(fmt.Sprintf("During a large import: a 100-row import, p99 of %d", len(imports)), quantile(imports, 0.99), "s")
	atMost("An edit during a large import, p99 ms", quantile(edits, 0.99), 250)
	atMost("A 100-row import during a large import, p99 s", quantile(imports, 0.99), 2)
}
