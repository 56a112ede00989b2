package export

import (
	"database/sql"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

var orders = events.ExportRequest{ReportCode: "ORDERS", Format: events.FormatCSV}

func TestTasksQueueAndCancel(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		src := newSource(t, e)
		r := start(t, e, src, func(s *settings.Settings) { s.Export.Workers, s.Limits.Queued = 1, 2 })
		east, release := r.As("east"), src.stall(t)
		first, second := begin(t, east, orders), begin(t, east, orders)
		wait.Until(t, "the first task runs", func() bool { return taskOf(t, east, first).Status == events.Running })
		waiting, err := east.Task(t.Context(), second, 300*time.Millisecond)
		require.NoError(t, err)
		assert.Equal(t, events.Pending, waiting.Status, "one worker runs one task")
		_, err = east.StartExport(t.Context(), orders)
		assert.Equal(t, events.CodeTooMany, client.Code(err))
		assert.Empty(t, rowsOf(t, r.Admin, events.ExportRequest{ReportCode: "IMPORTS"}), "a sync export does not queue behind tasks")

		_, err = r.As("billing").CancelTask(t.Context(), first)
		assert.Equal(t, events.CodeNotFound, client.Code(err))
		for range 2 {
			cancelled, err := east.CancelTask(t.Context(), first)
			require.NoError(t, err)
			assert.Equal(t, []any{events.Cancelled, "cancelled by east"}, []any{cancelled.Status, cancelled.ErrorMessage})
		}
		wait.Until(t, "the cancelled task frees its worker", func() bool { return taskOf(t, east, second).Status == events.Running })
		release()
		assert.Equal(t, orderRows/5, settle(t, east, second, events.Success).Rows)
		assert.Empty(t, settle(t, east, first, events.Cancelled).DownloadURL)
		_, err = east.CancelTask(t.Context(), second)
		assert.Equal(t, events.CodeConflict, client.Code(err))

		page, err := r.Admin.Tasks(t.Context(), client.Paging{Limit: 1})
		require.NoError(t, err)
		next, err := east.Tasks(t.Context(), client.Paging{Limit: 1, Cursor: page.NextCursor})
		require.NoError(t, err)
		others, err := r.As("billing").Tasks(t.Context(), client.Paging{})
		require.NoError(t, err)
		assert.Equal(t, []any{second, first, "", 0}, []any{page.Items[0].TaskID, next.Items[0].TaskID, next.NextCursor, len(others.Items)})
		assert.Contains(t, r.metrics(), `sluice_exports_total{mode="async",outcome="cancelled"} 1`)
		assert.Contains(t, r.metrics(), `sluice_go_sql_max_open_connections{db_name="report_shop_lookups"} 4`)

		// Whoever held the lease before can no longer change the task.
		records := &tasks.Store{Store: r.Store}
		settled, err := records.Get(t.Context(), second)
		require.NoError(t, err)
		stale := store.Lease{Work: store.ExportWork, Seq: settled.Seq, Epoch: 1}
		assert.ErrorIs(t, records.Finish(t.Context(), stale, events.Failed, tasks.Result{}), store.ErrMovedOn)
		assert.ErrorIs(t, records.ReportProgress(t.Context(), stale, 1, 1), store.ErrMovedOn)
	})
}

func TestDownloadURLs(t *testing.T) {
	t.Parallel()
	r := start(t, embedded, nil, func(s *settings.Settings) { s.Export.URLLifetime = 2 * time.Second })
	request := events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: "csv"}
	other := settle(t, r.Admin, begin(t, r.Admin, request), events.Success)
	task := settle(t, r.Admin, begin(t, r.Admin, request), events.Success)
	get := func(url string) answer { return send(t, http.MethodGet, url, "") }
	// On a busy machine, a URL this short-lived can expire before it is used.
	fresh := func(status int) (a answer) {
		wait.Until(t, "a fresh URL answers "+http.StatusText(status), func() bool {
			a = get(taskOf(t, r.Admin, task.TaskID).DownloadURL)
			return a.status == status
		})
		return a
	}
	good := fresh(http.StatusOK)
	assert.Equal(t, "attachment; filename="+task.FileName, good.header.Get("Content-Disposition"))

	base, _, _ := strings.Cut(task.DownloadURL, "?")
	for name, url := range map[string]string{
		"another task":  strings.Replace(task.DownloadURL, task.TaskID, other.TaskID, 1),
		"no such task":  strings.Replace(task.DownloadURL, task.TaskID, "none", 1),
		"a later end":   strings.Replace(task.DownloadURL, "expires=", "expires=9", 1),
		"cut short":     task.DownloadURL[:len(task.DownloadURL)-1],
		"no signature":  regexp.MustCompile("signature=.*").ReplaceAllString(task.DownloadURL, "signature="),
		"no parameters": base,
	} {
		assert.Contains(t, decode[events.Error](t, get(url), http.StatusForbidden).Message, "not valid", name)
	}

	time.Sleep(time.Until(*task.DownloadExpiresAt) + 10*time.Millisecond)
	assert.Contains(t, decode[events.Error](t, get(task.DownloadURL), http.StatusForbidden).Message, "has expired")
	assert.Equal(t, good.body, fresh(http.StatusOK).body)

	require.NoError(t, os.RemoveAll(filepath.Join(r.Settings.DataDir, "blobs", blobs.Exports)))
	assert.Contains(t, string(fresh(http.StatusGone).body), "export again")
}

func TestARepeatedRequestGetsTheFirstTask(t *testing.T) {
	t.Parallel()
	r := start(t, embedded, nil, func(s *settings.Settings) { s.Export.PublicURL = "https://sluice.example.com/" })
	const body = `{"reportCode": "IMPORTS", "format": "csv"}`
	first := decode[events.Task](t, r.post("/async", body, "Idempotency-Key", "k"), http.StatusAccepted)
	assert.Equal(t, first.TaskID, decode[events.Task](t, r.post("/async", body, "Idempotency-Key", "k"), http.StatusAccepted).TaskID)
	assert.Equal(t, events.CodeKeyReused, decode[events.Error](t, r.post("/async", strings.Replace(body, "csv", "pdf", 1), "Idempotency-Key", "k"), http.StatusConflict).Code)
	assert.Regexp(t, `^https://sluice.example.com/api/v1/reports/`, settle(t, r.Admin, first.TaskID, events.Success).DownloadURL)
}

func TestAFailingBlobStoreIsRetried(t *testing.T) {
	t.Parallel()
	r := start(t, embedded, newSource(t, embedded))
	obstacle := filepath.Join(r.Settings.DataDir, "blobs", blobs.Exports)
	require.NoError(t, os.WriteFile(obstacle, nil, 0o600))
	id := begin(t, r.Admin, orders)
	wait.Until(t, "an attempt has failed", func() bool { return !strings.Contains(r.metrics(), `{mode="async",outcome="retried"} 0`) })
	require.NoError(t, os.Remove(obstacle))
	task := settle(t, r.Admin, id, events.Success)
	assert.Greater(t, task.Attempts, 1)
	assert.Len(t, parse(t, download(t, r.Admin, task)), orderRows)
}

func TestAnExportHasADeadline(t *testing.T) {
	t.Parallel()
	src := newSource(t, embedded)
	r := start(t, embedded, src, func(s *settings.Settings) { s.Export.Timeout = 100 * time.Millisecond })
	src.stall(t)
	assert.Contains(t, settle(t, r.Admin, begin(t, r.Admin, orders), events.Failed).ErrorMessage, "raise export.timeout")
}

func TestTasksOutliveTheirProcess(t *testing.T) {
	t.Parallel()
	src, dir := newSource(t, embedded), t.TempDir()
	inDir := func(s *settings.Settings) { s.DataDir = dir }
	before := start(t, embedded, src, inDir)
	release := src.stall(t)
	kept, revoked, doomed := begin(t, before.Admin, orders), begin(t, before.As("east"), orders), begin(t, before.Admin, orders)
	wait.Until(t, "the tasks run", func() bool { return strings.Contains(before.metrics(), `sluice_exports_running{mode="async"} 3`) })
	before.Stop()
	release()
	// As if each of its attempts had killed a process.
	db, err := sql.Open("sqlite", filepath.Join(dir, "sluice.db"))
	require.NoError(t, err)
	_, err = db.Exec("UPDATE tasks SET attempts = 8 WHERE id = ?", doomed)
	require.NoError(t, errors.Join(err, db.Close()))

	after := start(t, embedded, src, inDir, func(s *settings.Settings) { s.Principals = nil })
	task := settle(t, after.Admin, kept, events.Success)
	assert.Equal(t, []int{orderRows, 1}, []int{task.Rows, task.Attempts}, "a shutdown costs no attempt")
	assert.Contains(t, settle(t, after.Admin, revoked, events.Failed).ErrorMessage, "east has no export grant")
	assert.Contains(t, settle(t, after.Admin, doomed, events.Failed).ErrorMessage, "gave up after 8 attempts")
}
