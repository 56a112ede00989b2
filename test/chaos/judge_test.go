package chaos

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
	"github.com/sluice/sluice/test/wait"
)

// leftovers are the rows that an idle Sluice does not have.
var leftovers = map[string]string{
	"imports under way": "imports WHERE phase <> 'done'",
	"imports set aside": "imports WHERE status IN ('ROLLING', 'SCHEDULED')",
	"overlays":          "namespaces WHERE overlays IS NOT NULL",
	"tasks under way":   "tasks WHERE due_at IS NOT NULL",
	"held namespaces":   "namespaces WHERE holder IS NOT NULL",
	"places in a queue": "namespace_queue",
	"staged rows":       "namespaces n JOIN versions v ON v.ns = n.id AND v.rev > n.revision",
	"unsent events":     "outbox",
	"unsent callbacks":  "callbacks",
}

// judge stops the traffic, lets Sluice finish, completes the record and checks it.
func (r *rig) judge() []history.Violation {
	r.stopWriting()
	r.writers.Wait()
	// Sluice can look idle while a request is on its way in, so read until nothing has moved meanwhile.
	var unfinished []string
	idle := wait.Within(*patience, func() bool {
		r.abortLeftovers()
		before := r.accepted()
		if unfinished = r.unfinished(); len(unfinished) > 0 || r.bus != nil && !r.bus.caughtUp() {
			return false
		}
		r.collect()
		return r.accepted() == before
	})
	if !idle {
		unfinished = append(unfinished, "Sluice did not become idle once the traffic had stopped")
		r.collect()
	}
	wait.Within(*patience, r.cachesCaughtUp)
	r.stopWatch()
	r.watchers.Wait()
	r.downloadTasks()
	r.readLogs()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.h.Unfinished = append(r.h.Unfinished, unfinished...)
	return history.Check(&r.h)
}

// cachesCaughtUp records what the caches hold, and reports whether that is the latest.
func (r *rig) cachesCaughtUp() bool {
	r.h.Caches, r.h.LayeredCaches = nil, nil
	caughtUp := true
	compare := func(ns string, revision int64) { caughtUp = caughtUp && revision >= int64(len(r.h.Revisions[ns])) }
	for ns, cache := range r.caches {
		held := cached(ns, cache.Snapshot())
		r.h.Caches = append(r.h.Caches, held)
		compare(ns, held.Revision)
	}
	for _, cache := range r.layeredCaches {
		held := cachedLayers(cache.Snapshot())
		r.h.LayeredCaches = append(r.h.LayeredCaches, held)
		caughtUp = caughtUp && held.Rollouts == nil && len(held.Layers) > 0
		for _, layer := range held.Layers {
			compare(layer.App+"/"+layer.Env, layer.Revision)
		}
	}
	return caughtUp
}

func (r *rig) readLogs() {
	// The embedded default's one process is under every name.
	for _, process := range slices.Compact(slices.Concat(slices.Collect(maps.Values(r.processes))...)) {
		log := process.Log()
		r.watchFor("the log of "+process.Services, []byte(log))
		assert.False(r.t, strings.Contains(log, "\nSDK "), "the AWS SDK has printed into the log of %s", process.Services)
		r.h.RefusalsGivenUp += strings.Count(log, "a refusal is missing from the audit log")
	}
}

func (r *rig) accepted() int64 {
	n, _ := r.number("SELECT (SELECT COUNT(*) FROM imports) + (SELECT COUNT(*) FROM tasks)")
	return n
}

func (r *rig) unfinished() (found []string) {
	// Work moves from one table to the next, so ask in one statement.
	names, counts := slices.Sorted(maps.Keys(leftovers)), make([]any, len(leftovers))
	var columns []string
	for i, name := range names {
		columns, counts[i] = append(columns, "(SELECT COUNT(*) FROM "+leftovers[name]+")"), new(int)
	}
	if err := r.db.QueryRow("SELECT " + strings.Join(columns, ", ")).Scan(counts...); err != nil {
		return []string{"the database does not answer: " + err.Error()}
	}
	for i, name := range names {
		if n := *counts[i].(*int); n > 0 {
			found = append(found, fmt.Sprintf("%d %s remain", n, name))
		}
	}
	return found
}

// collect reads the final imports, tasks and audit log from the API, and the revisions from the database.
func (r *rig) collect() {
	r.h.Imports = everyPage(r, func(ctx context.Context, p client.Paging) (*events.Page[events.Import], error) {
		return r.admin.Imports(ctx, client.ImportQuery{Paging: p})
	})
	r.h.Tasks = everyPage(r, r.admin.Tasks)
	for _, ns := range namespaces() {
		require.True(r.t, wait.Within(*patience, func() bool { return r.readNamespace(r.t.Context(), ns) != nil }), "read %s", ns)
	}
	r.h.Audit = everyPage(r, func(ctx context.Context, p client.Paging) (*events.Page[events.AuditRecord], error) {
		return r.admin.Audit(ctx, client.AuditQuery{Paging: p})
	})
	rows, err := r.db.Query(`SELECT n.app, n.env, n.revision, r.rev, r.rev <= n.floor_revision, r.import_id, COALESCE(v.k, ''),
		COALESCE(CASE WHEN v.deleted THEN '' WHEN v.sealed THEN '` + history.Unreadable + `' ELSE v.value END, '')
		FROM namespaces n JOIN revisions r ON r.ns = n.id AND r.rev <= n.revision LEFT JOIN versions v ON v.ns = r.ns AND v.rev = r.rev`)
	require.NoError(r.t, err)
	defer rows.Close()
	r.h.Revisions = map[string][]history.Revision{}
	for rows.Next() {
		var app, env, id, key, value string
		var latest, revision int
		var trimmed bool
		require.NoError(r.t, rows.Scan(&app, &env, &latest, &revision, &trimmed, &id, &key, &value))
		ns := app + "/" + env
		for len(r.h.Revisions[ns]) < latest {
			r.h.Revisions[ns] = append(r.h.Revisions[ns], history.Revision{Changes: history.Items{}})
		}
		stored := &r.h.Revisions[ns][revision-1]
		if stored.ImportID, stored.Trimmed = id, trimmed; key != "" {
			stored.Changes[key] = value
		}
	}
	require.NoError(r.t, rows.Err())
}

func everyPage[T any](r *rig, list func(context.Context, client.Paging) (*events.Page[T], error)) (all []T) {
	for paging := (client.Paging{Limit: 500}); ; {
		var page *events.Page[T]
		var err error
		wait.Within(*patience, func() bool { page, err = list(r.t.Context(), paging); return err == nil })
		require.NoError(r.t, err)
		if all, paging.Cursor = append(all, page.Items...), page.NextCursor; paging.Cursor == "" {
			return all
		}
	}
}

func (r *rig) downloadTasks() {
	for _, listed := range r.h.Tasks {
		if listed.Status != events.Success {
			continue
		}
		task, err := r.admin.Task(r.t.Context(), listed.TaskID, 0)
		require.NoError(r.t, err)
		var content bytes.Buffer
		_, err = r.admin.Download(r.t.Context(), task, &content)
		require.NoError(r.t, err, "%s: the file of task %s", history.Complete, task.TaskID)
		if task.Operator == "viewer" { // its secrets are masked, so it fits no revision
			r.watchFor("a file of the viewer's", content.Bytes())
			continue
		}
		since := r.taskSince[task.TaskID]
		if task.Request != nil {
			since = r.taskSince[task.Request.ID]
		}
		r.recordExport(history.Export{Name: task.TaskID, Since: since, Claimed: task.Rows, Truncated: task.Truncated}, &content)
	}
}

// report fails the test for each violation, or if the traffic was too thin to prove anything.
func (r *rig) report(violations []history.Violation) {
	for _, v := range violations[:min(len(violations), 20)] {
		r.t.Errorf("seed %d broke %s", *seed, v)
	}
	outcomes, revisions, trimmed, gaveUp := map[string]int{}, 0, 0, 0
	for _, imp := range r.h.Imports {
		outcomes[string(imp.Kind)]++
		outcomes[string(imp.Status)]++
		if imp.Rollout != nil && imp.Rollout.Step > 0 {
			outcomes["rollout"]++
		}
		if request := r.h.Requests[cmp.Or(imp.Reason, imp.FileName)]; request != nil && request.Forms != nil {
			outcomes["config file"]++
		}
		if imp.ScheduledAt != nil {
			outcomes["schedule"]++
		}
		if history.GaveUp(imp.ErrorMessage) {
			gaveUp++
		}
	}
	for _, task := range r.h.Tasks {
		if history.GaveUp(task.ErrorMessage) {
			gaveUp++
		}
	}
	for _, stored := range r.h.Revisions {
		revisions += len(stored)
		trimmed += max(slices.IndexFunc(stored, func(r history.Revision) bool { return !r.Trimmed }), 0)
	}
	r.t.Logf("seed %d: %d violations in %d imports %v, %d revisions (%d under retention's floor), %d announcements, %d callbacks, "+
		"%d reads, %d reads of layers, %d exports and %d audit records; %d ran out of attempts, and %d refusals went unrecorded",
		*seed, len(violations), len(r.h.Imports), outcomes, revisions, trimmed, len(r.h.Announcements), len(r.h.Callbacks),
		len(r.h.Reads), len(r.h.LayeredReads), len(r.h.Exports), len(r.h.Audit), gaveUp, r.h.RefusalsGivenUp)
	for what, n := range map[string]int{
		"successful imports": outcomes["SUCCESS"], "cancelled imports": outcomes["CANCELLED"], "edits": outcomes["edit"],
		"rollouts": outcomes["rollout"], "config files": len(r.h.Revisions[sharedOne]), "includes": len(r.h.Revisions[protectedBase]),
		"callbacks": len(r.h.Callbacks), "reads": len(r.h.Reads), "exports": len(r.h.Exports),
		"reads of layers": len(r.h.LayeredReads), "watchers of layers": len(r.h.LayeredCaches), "approved changes": len(r.h.Revisions[protected]),
	} {
		if n == 0 {
			r.t.Errorf("the traffic had no %s", what)
		}
	}
}
