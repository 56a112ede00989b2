package api

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// past is the model's state at a moment.
type past struct {
	at     time.Time
	states map[string]state
}

// remember notes the moment when an import ended, and lets the clock leave it before anything else is published.
func (w *walk) remember(id string) {
	now := past{*must(w.Admin.GetImport(w.ctx, id, 0))(w.t).FinishedAt, map[string]state{}}
	for _, app := range w.apps {
		now.states[app] = w.model.latest(app)
	}
	w.moments = append(w.moments, now)
	time.Sleep(time.Until(now.at.Add(2 * time.Millisecond)))
}

// applyPreview publishes a preview, which must lead to next.
func (w *walk) applyPreview(what string, preview *events.Import, next map[string]state) {
	require.Equal(w.t, events.Previewed, preview.Status, "%s: %s", what, preview.ErrorMessage)
	imp := w.settle(w.Admin.Apply(w.ctx, preview.ID))
	require.Equal(w.t, events.Success, imp.Status, "%s: %s", what, imp.ErrorMessage)
	w.askedSecret = map[string]bool{}
	w.commit(imp.ID, next)
	w.happened[what] += imp.Counts.Changed()
}

func (w *walk) restore() {
	if len(w.moments) > 0 {
		w.restoreTo(pick(w, w.moments...), pick(w, "", "", pick(w, w.apps...)))
	}
}

func (w *walk) restoreTo(then past, app string) {
	next := w.stillSecret(then.states)
	maps.DeleteFunc(next, func(other string, _ state) bool { return app != "" && other != app })
	asked := events.Restoration{To: then.at.Format(time.RFC3339Nano), App: app, Env: "prod"}
	w.applyPreview("restore", w.settle(w.Admin.Restore(w.ctx, asked)), next)
}

func (w *walk) restoreEveryMoment() {
	for _, then := range slices.Backward(slices.Clone(w.moments)) {
		w.restoreTo(then, "")
		for _, app := range w.apps {
			w.check(app, 0)
		}
	}
}

func (w *walk) replace() {
	asked := events.Replacement{Old: pick(w, "1", "2"), New: pick(w, "", "33"), Env: "prod", Reveal: w.IntN(2) == 0}
	next := map[string]state{}
	for _, app := range w.apps {
		next[app] = w.model.latest(app)
		for key, i := range next[app] {
			if !i.secret || (asked.Reveal && i.value == asked.Old) {
				i.value = strings.ReplaceAll(i.value, asked.Old, asked.New)
				next[app][key] = i
			}
		}
	}
	w.applyPreview("replace", w.settle(w.Admin.WithForce(true).Replace(w.ctx, asked)), next)
}

func (w *walk) retire() {
	app := pick(w, w.apps...)
	if len(w.model[app]) == 0 {
		return
	}
	w.applyPreview("retire", w.settle(w.Admin.Retire(w.ctx, events.Retirement{App: app, Env: "prod"})), map[string]state{app: {}})
	listed := must(w.Admin.Namespaces(w.ctx, app, client.Paging{}))(w.t).Items
	require.False(w.t, slices.ContainsFunc(listed, func(ns events.NamespaceRef) bool { return ns.Env == "prod" }))
}

// promote fills an app's dev, which the model leaves out, and copies some of its keys to prod.
func (w *walk) promote() {
	app, value := pick(w, w.apps...), pick(w, "1", "4")
	file := header
	for _, key := range keys {
		file += app + ",dev," + key + "," + value + "\n"
	}
	w.Import(file, options{})
	next := w.model.latest(app)
	var chosen []string
	for _, k := range w.Perm(len(keys))[:1+w.IntN(3)] {
		key := keys[k]
		chosen = append(chosen, key)
		old, exists := next[key]
		if !old.secret && (exists || !w.deletedSecrets[app+" "+key]) {
			next[key] = item{value: value}
		}
	}
	preview := w.settle(w.Admin.PromoteKeys(w.ctx, events.Promotion{App: app, From: "dev", To: "prod"}, chosen))
	w.applyPreview("promote", preview, map[string]state{app: next})
}
