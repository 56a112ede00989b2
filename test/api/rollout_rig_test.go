package api

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

// pod is a running cache.
type pod struct {
	*client.Cache
	name string
	stop func()
}

func (p pod) value(key string) string {
	entry, _ := p.Snapshot().Get(key)
	return entry.Value
}

type pods []pod

// with returns the names of those that have a value.
func (all pods) with(key, value string) (names []string) {
	for _, p := range all {
		if p.value(key) == value {
			names = append(names, p.name)
		}
	}
	return names
}

// startPods starts caches of an app in prod, named APP-0 and so on. The odd ones hold the one namespace, unless layered is set.
func (r *rig) startPods(app string, count int, layered bool) (all pods) {
	for i := range count {
		config := client.CacheConfig{App: app, Env: "prod", Layers: layered || i%2 == 0, Reveal: true, Instance: fmt.Sprint(app, "-", i)}
		ctx, cancel := context.WithCancel(r.ctx)
		var polling sync.WaitGroup
		p := pod{client.NewCache(r.Admin, config), config.Instance, func() { cancel(); polling.Wait() }}
		polling.Go(func() { p.Poll(ctx) })
		r.t.Cleanup(p.stop)
		all = append(all, p)
	}
	r.awaitListed(app, count)
	return all
}

func (r *rig) awaitListed(app string, count int) {
	wait.Until(r.t, "the instances are listed", func() bool {
		return len(must(r.Admin.Instances(r.ctx, app, "prod", client.InstanceQuery{}))(r.t).Items) == count
	})
}

// awaitValue waits until exactly so many pods have a value, and returns their names.
func (r *rig) awaitValue(all pods, key, value string, count int) (names []string) {
	r.t.Helper()
	wait.Until(r.t, fmt.Sprintf("%d instances have %s=%s", count, key, value), func() bool {
		names = all.with(key, value)
		return len(names) == count
	})
	return names
}

// roll starts a rollout of some rows.
func (r *rig) roll(rows string, release events.Release) *events.Import {
	r.t.Helper()
	imp := r.Import(header+rows, options{Release: release})
	require.Equal(r.t, events.Rolling, imp.Status, imp.ErrorMessage)
	return imp
}

func (r *rig) advance(imp *events.Import) *events.Import {
	return r.settle(r.Admin.Advance(r.ctx, imp.ID, false))
}

// awaitImport returns an import once it is as wanted.
func (r *rig) awaitImport(id, what string, holds func(*events.Import) bool) (imp *events.Import) {
	r.t.Helper()
	wait.Until(r.t, what, func() bool { imp = must(r.Admin.GetImport(r.ctx, id, 0))(r.t); return holds(imp) })
	return imp
}

func (r *rig) awaitEnd(id string) *events.Import {
	r.t.Helper()
	return r.awaitImport(id, "the import has ended", func(imp *events.Import) bool { return imp.Status.Settled() && !imp.Status.Unfinished() })
}

// heldEdit returns the import of an edit that was not published at once.
func (r *rig) heldEdit(_ *events.Item, err error) *events.Import {
	r.t.Helper()
	var held *client.ProposedError
	require.ErrorAs(r.t, err, &held)
	return r.settle(held.Import, nil)
}

// actionsOf returns what the audit log has about an import, oldest first.
func (r *rig) actionsOf(t *testing.T, id string) (actions []string) {
	for _, record := range slices.Backward(must(r.Admin.Audit(r.ctx, client.AuditQuery{}))(t).Items) {
		if record.Ref == id {
			actions = append(actions, record.Action)
		}
	}
	return actions
}
