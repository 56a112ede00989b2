//go:build stack

package ops

import (
	"bytes"
	"encoding/csv"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

const grace = 10 * time.Second

// terminate sends SIGTERM, and SIGKILL after the grace period, as Kubernetes does.
func terminate(t *testing.T, p *cluster.Process) {
	t.Helper()
	defer time.AfterFunc(grace, func() { p.Signal(os.Kill) }).Stop()
	start := time.Now()
	require.Zero(t, p.Stop(), "%s did not exit cleanly within its grace period", p.Services)
	t.Logf("%s exited %s after SIGTERM", p.Services, time.Since(start).Round(time.Millisecond))
}

func TestSIGTERMDuringAnImportAndAnExportLosesNothing(t *testing.T) {
	const rows, limit = 5000, 50
	c := newCluster(t, "SLUICE_SHUTDOWN_GRACE="+grace.String(), "SLUICE_BATCH_ROWS=50")
	ingest, exporter := c.Start("ingest,notifier"), c.Start("exporter")
	began := time.Now()
	// The limit keeps the import from finishing before the signal.
	applier := c.Start("applier", "SLUICE_APPLIER_ROWS_PER_SECOND=50")
	db := openMySQL(t, c.DSN)
	imp, err := ingest.Admin.Import(t.Context(), upload(rows, "v"))
	require.NoError(t, err)
	wait.Until(t, "some batches", func() bool { return count(t, db, "ledger") >= 3 })
	terminate(t, ingest)
	terminate(t, applier)
	// Each of the two partitions stages a batch before it waits for the limit.
	require.LessOrEqual(t, count(t, db, "versions"), limit*(3+int(time.Since(began).Seconds())), "the applier passed its rows-per-second limit")
	require.Equal(t, 1, count(t, db, "imports WHERE phase = 'staging'"))
	require.Zero(t, count(t, db, "config_item"))

	ingest.Launch()
	c.Start("applier")
	ingest.AwaitReady()
	imp = nodetest.Settle(t, ingest.Admin)(imp, nil)
	require.Equal(t, events.Counts{Total: rows, Added: rows}, imp.Counts)
	requireValues(t, ingest.Admin, rows, "v")
	require.Equal(t, rows, count(t, db, "versions"))
	wait.Until(t, "the events", func() bool { return count(t, db, "outbox") == 0 })

	// A table lock keeps the export's query from finishing before the signal.
	lock, err := db.Conn(t.Context())
	require.NoError(t, err)
	defer lock.Close()
	_, err = lock.ExecContext(t.Context(), "LOCK TABLES versions WRITE")
	require.NoError(t, err)
	task, err := exporter.Admin.StartExport(t.Context(), itemsReport)
	require.NoError(t, err)
	wait.Until(t, "the export to start", func() bool { return count(t, db, "tasks WHERE status = 'RUNNING'") == 1 })
	terminate(t, exporter)
	require.Equal(t, 1, count(t, db, "tasks WHERE finished_at IS NULL AND attempts = 0"), "the task was handed back, at no cost to it")
	_, err = lock.ExecContext(t.Context(), "UNLOCK TABLES")
	require.NoError(t, err)

	exporter.Launch()
	exporter.AwaitReady()
	task, err = exporter.Admin.Task(t.Context(), task.TaskID, time.Minute)
	require.NoError(t, err)
	var file bytes.Buffer
	_, err = exporter.Admin.Download(t.Context(), task, &file)
	require.NoError(t, err)
	records, err := csv.NewReader(&file).ReadAll()
	require.NoError(t, err)
	keys := map[string]bool{}
	for _, record := range records[1:] {
		keys[record[2]] = true
	}
	require.Equal(t, [2]int{rows, rows}, [2]int{len(records) - 1, len(keys)})
}
