package chaos

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
)

// leftovers are the rows that an idle Sluice does not have.
var leftovers = map[string]string{
	"imports under way": "imports WHERE phase <> 'done'",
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
	idle := r.eventually(func() bool {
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
	r.eventually(func() bool {
		r.h.Caches = nil
		for ns, cache := range r.caches {
			r.h.Caches = append(r.h.Caches, cached(ns, cache.Snapshot()))
		}
		return !slices.ContainsFunc(r.h.Caches, func(c history.Read) bool { return c.Revision < int64(len(r.h.Revisions[c.Namespace])) })
	})
	r.stopWatch()
	r.watchers.Wait()
	r.downloadTasks()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.h.Unfinished = append(r.h.Unfinished, unfinished...)
	return history.Check(&r.h)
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

// collect reads the final imports and tasks from the API, and the revisions from the database.
func (r *rig) collect() {
	r.h.Imports = everyPage(r, func(ctx context.Context, p client.Paging) (*events.Page[events.Import], error) {
		return r.admin.Imports(ctx, client.ImportQuery{Paging: p})
	})
	r.h.Tasks = everyPage(r, r.admin.Tasks)
	for _, ns := range namespaces() {
		require.True(r.t, r.eventually(func() bool { return r.readNamespace(r.t.Context(), ns) }), "read %s", ns)
	}
	rows, err := r.db.Query(`SELECT n.app, n.env, n.revision, r.rev, r.import_id, COALESCE(v.k, ''), COALESCE(CASE WHEN v.deleted THEN '' ELSE v.value END, '')
		FROM namespaces n JOIN revisions r ON r.ns = n.id AND r.rev <= n.revision LEFT JOIN versions v ON v.ns = r.ns AND v.rev = r.rev`)
	require.NoError(r.t, err)
	defer rows.Close()
	r.h.Revisions = map[string][]history.Revision{}
	for rows.Next() {
		var app, env, id, key, value string
		var latest, revision int
		require.NoError(r.t, rows.Scan(&app, &env, &latest, &revision, &id, &key, &value))
		ns := app + "/" + env
		for len(r.h.Revisions[ns]) < latest {
			r.h.Revisions[ns] = append(r.h.Revisions[ns], history.Revision{Changes: history.Items{}})
		}
		stored := &r.h.Revisions[ns][revision-1]
		if stored.ImportID = id; key != "" {
			stored.Changes[key] = value
		}
	}
	require.NoError(r.t, rows.Err())
}

func everyPage[T any](r *rig, list func(context.Context, client.Paging) (*events.Page[T], error)) (all []T) {
	for paging := (client.Paging{Limit: 500}); ; {
		var page *events.Page[T]
		var err error
		r.eventually(func() bool { page, err = list(r.t.Context(), paging); return err == nil })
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
	outcomes, revisions, gaveUp := map[string]int{}, 0, 0
	for _, imp := range r.h.Imports {
		outcomes[string(imp.Kind)]++
		outcomes[string(imp.Status)]++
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
	}
	r.t.Logf("seed %d: %d violations in %d imports %v, %d revisions, %d announcements, %d callbacks, %d reads and %d exports; %d ran out of attempts",
		*seed, len(violations), len(r.h.Imports), outcomes, revisions, len(r.h.Announcements), len(r.h.Callbacks), len(r.h.Reads), len(r.h.Exports), gaveUp)
	for what, n := range map[string]int{
		"successful imports": outcomes["SUCCESS"], "cancelled imports": outcomes["CANCELLED"], "edits": outcomes["edit"],
		"callbacks": len(r.h.Callbacks), "reads": len(r.h.Reads), "exports": len(r.h.Exports),
	} {
		if n == 0 {
			r.t.Errorf("the traffic had no %s", what)
		}
	}
}
