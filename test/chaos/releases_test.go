package chaos

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
)

// Only the releaser writes the app that has pods. Each of those reads both of its envs, and the app that it includes.
const (
	podApp  = "fleet"
	podEnvs = "dev,prod"
	pods    = 4
)

var podNamespaces = []string{podApp + "/dev", podApp + "/prod", "kit/prod"}

func podConfig(number int) client.CacheConfig {
	return client.CacheConfig{App: podApp, Env: podEnvs, Layers: true, Instance: fmt.Sprint("pod-", number)}
}

// startReleases adds rollouts and schedules to the traffic. Every process must be one that knows of them.
func (r *rig) startReleases() {
	includer := r.newActor("includer")
	id, _ := includer.upload(&history.Request{Rows: []history.Row{
		{Namespace: podApp + "/base", Key: history.IncludeKey, Value: "kit"},
		{Namespace: podNamespaces[0], Key: "hosts[0]", Value: "a"}, {Namespace: podNamespaces[0], Key: "hosts[1]", Value: "b"},
	}})
	require.Equal(r.t, events.Success, includer.settled(id), "the pods' app includes another")
	for number := range pods {
		config := podConfig(number)
		config.OnChange = func(_, after *client.Snapshot) {
			r.record(func() {
				r.h.Watched[config.Instance] = append(r.h.Watched[config.Instance], sightOf(config, after))
			})
		}
		cache := client.NewCache(r.readers[number%len(r.readers)].Admin, config)
		r.layeredCaches = append(r.layeredCaches, cache)
		r.watchers.Go(func() { cache.Poll(r.watching) })
	}
	r.repeat("releaser", 500*time.Millisecond, (*actor).release)
}

func sightOf(config client.CacheConfig, snapshot *client.Snapshot) history.LayeredRead {
	sight := cachedLayers(snapshot)
	sight.By, sight.App, sight.Envs, sight.Items = config.Instance, config.App, strings.Split(config.Env, ","), snapshot.Items()
	return sight
}

// release rolls a change out or schedules it, and takes it to one of its ends.
func (a *actor) release() bool {
	request := &history.Request{Callback: a.IntN(3) == 0, Release: events.Release{Instances: "pod-0", Rollout: "50%"}}
	for at, ns := range podNamespaces {
		request.Rows = append(request.Rows, a.changes(ns, 10*at+a.IntN(5), 10*at+5+a.IntN(5))...)
	}
	// One element hides all of the list beneath it.
	request.Rows = append(request.Rows, history.Row{Namespace: podNamespaces[1], Key: "hosts[0]", Value: a.next()})
	request.Rows[a.IntN(len(request.Rows))].Value = ""
	if a.sent%4 == 3 {
		request.Release = events.Release{At: time.Now().Add(time.Second).Format(time.RFC3339Nano)}
	}
	id, ok := a.upload(request)
	if request.Sender = id; !ok || id == "" { // a later edit is published before it
		return ok
	}
	for tries := 0; ; tries++ {
		switch status := a.settled(id); {
		case status == events.Rolling:
			a.readAsPods(nil)
			a.steer(id, request, tries)
		case status == events.Scheduled && tries < 30: // the database's clock may have been put back
			a.pause()
		case status == events.Scheduled:
			a.abort(id, request)
		default:
			a.readAsPods([]string{id})
			return status != ""
		}
	}
}

// steer does one thing to a rollout. Only the first thing is ever a hotfix.
func (a *actor) steer(id string, request *history.Request, tries int) {
	row := request.Rows[a.IntN(len(request.Rows))]
	switch choice := a.IntN(5); {
	case choice < 2 && tries == 0 && a.isChange(row):
		request.Hotfix = a.next()
		a.set(row.Namespace, row.Key)
	case choice == 2:
		a.abort(id, request)
	default:
		a.set(podNamespaces[0], fmt.Sprint("k", 30+a.IntN(5)))
		a.attempt(func(ctx context.Context) bool { _, err := a.admin.Advance(ctx, id, false); return err == nil })
	}
}

// isChange is false of a row that may delete a key which is not there. Such a key is not one of the rollout's.
func (a *actor) isChange(row history.Row) bool {
	app, env, _ := strings.Cut(row.Namespace, "/")
	return row.Value != "" || a.attempt(func(ctx context.Context) bool {
		item, err := a.admin.Item(ctx, app, env, row.Key, client.Read{})
		return err == nil && item != nil
	})
}

func (r *rig) abort(id string, request *history.Request) {
	r.attempt(func(ctx context.Context) bool {
		_, err := r.admin.Cancel(ctx, id)
		if request.Cancel != history.Unknown || err == nil {
			request.Cancel = answer(err)
		}
		return err == nil
	})
}

// readAsPods reads what each pod would get if it started now, when some rollouts are known to have ended.
func (a *actor) readAsPods(ended []string) {
	for number := range pods {
		cache := client.NewCache(a.admin, podConfig(number))
		if a.writing.Err() != nil || !a.attempt(func(ctx context.Context) bool { return cache.Refresh(ctx) == nil }) {
			return
		}
		sight := sightOf(podConfig(number), cache.Snapshot())
		if !cache.Snapshot().Stale {
			sight.Ended = ended
		}
		a.record(func() { a.h.LayeredReads = append(a.h.LayeredReads, sight) })
	}
}

// abortLeftovers ends the rollouts and schedules that the traffic has left behind.
func (r *rig) abortLeftovers() {
	for _, status := range []events.Status{events.Rolling, events.Scheduled} {
		if page, err := r.admin.Imports(r.t.Context(), client.ImportQuery{Status: status}); err == nil {
			for _, imp := range page.Items {
				r.abort(imp.ID, r.h.Requests[imp.FileName])
			}
		}
	}
}
