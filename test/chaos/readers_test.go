package chaos

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
)

func (a *actor) read() bool {
	ns := namespaces()[a.IntN(len(namespaces()))]
	return a.attempt(func(ctx context.Context) bool { return a.readNamespace(ctx, ns) != nil })
}

// readNamespace returns nil if it got no fresh answer.
func (r *rig) readNamespace(ctx context.Context, ns string) history.Items {
	app, env := split(ns)
	since := r.known()[ns]
	got, err := r.admin.Namespace(ctx, app, env, client.Read{Reveal: true})
	if err != nil || got.Stale {
		assert.NotEqual(r.t, history.Refused, answer(err), "a read of %s: %v", ns, err)
		return nil
	}
	items := history.Items{}
	for _, item := range got.Items {
		items[item.Key] = *item.Value
	}
	if slices.ContainsFunc(got.Items, func(item events.Item) bool { return item.Secret }) {
		r.owe(events.AuditRecord{Principal: "admin", Action: "reveal", App: app, Env: env, Revision: got.Revision})
	}
	r.learn(ns, got.Revision)
	r.record(func() {
		r.h.Reads = append(r.h.Reads, history.Read{By: "a reader", Namespace: ns, Since: since, Revision: got.Revision, Digest: items.Digest()})
	})
	return items
}

// follow runs a cache of a namespace, and records every revision that it swaps in.
func (r *rig) follow(ns string, feed func(*client.Cache, context.Context)) {
	app, env := split(ns)
	cache := client.NewCache(r.admin, client.CacheConfig{App: app, Env: env, Reveal: true, Refresh: 10 * time.Second, OnChange: func(before, after *client.Snapshot) {
		read := cached(ns, after)
		read.Since = before.Revision + 1
		r.record(func() { r.h.Reads = append(r.h.Reads, read) })
	}})
	r.caches[ns] = cache
	r.watchers.Go(func() { feed(cache, r.watching) })
}

func cached(ns string, snapshot *client.Snapshot) history.Read {
	return history.Read{By: "a cache", Namespace: ns, Revision: snapshot.Revision, Digest: digestOf(snapshot)}
}

func digestOf(snapshot *client.Snapshot) uint64 {
	items := history.Items{}
	for key, entry := range snapshot.All() {
		items[key] = entry.Value
	}
	return items.Digest()
}

// readLayers takes an app's envs as its layers, since imports span those.
func (a *actor) readLayers() bool {
	return a.attempt(func(ctx context.Context) bool {
		since := a.known()
		got, err := a.admin.Resolved(ctx, apps[a.IntN(len(apps))], envs...)
		if err != nil {
			assert.NotEqual(a.t, history.Refused, answer(err), "a read of layers: %v", err)
			return false
		}
		items := history.Items{}
		for _, item := range got.Items {
			items[item.Key] = item.Value
		}
		if got.Stale {
			since = nil // it may be old, but it must still be whole
		}
		a.record(func() {
			a.h.LayeredReads = append(a.h.LayeredReads, history.LayeredRead{By: "a reader", Layers: got.Layers, Since: since, Digest: items.Digest()})
		})
		return !got.Stale
	})
}

// followLayers is follow for an app's layers, on one reader.
func (r *rig) followLayers(reader *client.Client) {
	onChange := func(before, after *client.Snapshot) {
		read := cachedLayers(after)
		for _, layer := range before.Layers() {
			read.Since[layer.App+"/"+layer.Env] = layer.Revision
		}
		r.record(func() { r.h.LayeredReads = append(r.h.LayeredReads, read) })
	}
	cache := client.NewCache(reader, client.CacheConfig{App: apps[0], Env: strings.Join(envs, ","), Layers: true, OnChange: onChange})
	r.layeredCaches = append(r.layeredCaches, cache)
	r.watchers.Go(func() { cache.Poll(r.watching) })
}

func cachedLayers(snapshot *client.Snapshot) history.LayeredRead {
	return history.LayeredRead{
		By: "a watcher of layers", Layers: snapshot.Layers(), Rollouts: snapshot.Rollouts(), Since: map[string]int64{}, Digest: digestOf(snapshot),
	}
}

// export asks for every item: as a file, as a file that is cut short, as a task, or by event.
// The files of tasks are fetched at the end.
func (a *actor) export() bool {
	request := events.ExportRequest{
		ReportCode: "CONFIG_ITEMS", Format: events.FormatCSV, Fields: []string{"app", "env", "key", "value"}, PageSize: 50, Reveal: true,
	}
	name, since := a.next(), a.known()
	a.sent++
	accepted := func(id string) {
		a.record(func() { a.h.AcceptedTasks, a.taskSince[id] = append(a.h.AcceptedTasks, id), since })
	}
	switch how := a.IntN(6); {
	case how < 2 && a.bus != nil:
		if !a.persist(func(ctx context.Context) bool {
			return a.bus.send(ctx, events.TopicExportRequested, a.name, name, request) == nil
		}) {
			return false
		}
		accepted(name)
		return a.completion(name)
	case how < 4:
		var task *events.Task
		if !a.attempt(func(ctx context.Context) bool { task, _ = a.admin.StartExport(ctx, request); return task != nil }) {
			return false
		}
		accepted(task.TaskID)
		a.owe(events.AuditRecord{Principal: "admin", Action: "export", Ref: task.TaskID})
		return a.persist(func(ctx context.Context) bool {
			latest, err := a.admin.Task(ctx, task.TaskID, callTimeout/2)
			return err == nil && latest.Status.Settled()
		})
	case how == 4:
		request.MaxRows = 70
	}
	return a.attempt(func(ctx context.Context) bool {
		var content bytes.Buffer
		file, err := a.admin.Export(ctx, request, &content)
		if err == nil {
			a.owe(events.AuditRecord{Principal: "admin", Action: "export"})
			a.recordExport(history.Export{Name: name, Since: since, MaxRows: request.MaxRows, Claimed: file.Rows, Truncated: file.Truncated}, &content)
		}
		return err == nil
	})
}

func (r *rig) recordExport(e history.Export, content *bytes.Buffer) {
	rows, err := csv.NewReader(content).ReadAll()
	if !assert.NoError(r.t, err, "export %s", e.Name) || !assert.NotEmpty(r.t, rows, "export %s", e.Name) {
		return
	}
	e.Rows, e.Digests = len(rows)-1, map[string]uint64{}
	for _, row := range rows[1:] {
		e.Digests[row[0]+"/"+row[1]] += history.Items{row[2]: row[3]}.Digest()
	}
	r.record(func() { r.h.Exports = append(r.h.Exports, e) })
}

// ending is what the completions of imports and of tasks share.
type ending struct {
	Status  events.Status   `json:"status"`
	Request *events.Request `json:"request"`
}

func (r *rig) receiveCallback(w http.ResponseWriter, request *http.Request) {
	if r.refusing.Load() {
		if r.refused.Add(1)%2 == 0 {
			panic(http.ErrAbortHandler) // hangs up
		}
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	var event struct {
		Subject string `json:"subject"`
		Data    ending `json:"data"`
	}
	body, _ := io.ReadAll(request.Body)
	r.watchFor("a callback", body)
	if json.Unmarshal(body, &event) != nil {
		w.WriteHeader(http.StatusBadRequest) // its sender was killed halfway
		return
	}
	r.record(func() {
		r.h.Callbacks = append(r.h.Callbacks, history.Completion{ID: event.Subject, Status: event.Data.Status})
	})
}
