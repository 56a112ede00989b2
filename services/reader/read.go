package reader

import (
	"context"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
)

// Caller is who reads.
type Caller struct {
	Principal *auth.Principal
	// Instance names the running copy of the application, and Client is its kind.
	Instance, Client string
	// Identified is true if that name tells it apart from other copies, and it takes part in rollouts.
	Identified bool
	// Stopping ends once the caller is to wait no longer. Only a read that waits needs it.
	Stopping context.Context
	// Parking may be nil.
	Parking Parking
	// HasPlace is true if it has called HoldPlace, and so waits without taking another watcher's.
	HasPlace bool
}

// Read asks for an app's layers.
type Read struct {
	Caller
	// Stack is what it asks for. The principal needs a grant on a layer of each of its apps, whether that exists or not.
	layers.Stack
	// Unchanged reports whether the caller already has the layers at these revisions. Nil means that it has nothing.
	// It is called many times, and must be quick.
	Unchanged func([]model.Namespace) bool
	// Wait is how long to wait for as long as Unchanged says yes.
	Wait time.Duration
	// Looking, unless it is nil, is told the names of the layers before the wait, and again if the app's includes change them.
	Looking func([]model.Name)
	// AnyEnv lets a grant on any env of an app do, in place of one on its layers. A layer that exists still needs its own.
	AnyEnv bool
	// Strict refuses an app that has no layer of its own, and an env that no namespace has.
	Strict bool
	// Spellings are those of followers.Follower.
	Spellings []string
}

// UpToDate reports whether the caller already has the layers at these revisions.
func (q Read) UpToDate(found []model.Namespace) bool {
	return q.Unchanged != nil && q.Unchanged(found)
}

// Await returns the layers' revisions once they have changed, or the wait is over. It loads no items. The
// principal needs the read grant on every layer that exists. The view must be closed.
func (s *Service) Await(ctx context.Context, q Read) (*View, error) {
	if err := q.CheckApp(); err != nil {
		return nil, err
	}
	if q.Unchanged == nil {
		q.Wait = 0
	}
	v, err := s.lookThrough(ctx, q.Caller, []layers.Stack{q.Stack}, q.Wait, q.Looking, func(sights []Sight) bool {
		return !q.UpToDate(sights[0].Namespaces) || q.checkRead(sights[0].Namespaces) != nil
	})
	if err != nil {
		return nil, err
	}
	if err = v.orFallBack(ctx, v.choose); err == nil {
		err = q.checkRead(v.Chosen)
	}
	if err == nil && q.Strict {
		err = v.checkNames(ctx, q)
	}
	if err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// Watch waits for moved to say yes of some stacks, for a protocol that polls them together. It checks no grant, so its
// caller must tell nothing of a layer that the principal may not read. The view must be closed.
func (s *Service) Watch(ctx context.Context, c Caller, stacks []layers.Stack, wait time.Duration, moved func([]Sight) bool) (*View, error) {
	return s.lookThrough(ctx, c, stacks, wait, nil, moved)
}

// Browse is Await with the view's Layers loaded. Their secrets must be masked.
func (s *Service) Browse(ctx context.Context, q Read) (*View, error) {
	return s.awaitThen(ctx, q, (*View).loadFor)
}

// Resolve is Await with the view's Layers loaded, which are none if no layer exists. The principal also needs the
// reveal grant on each that holds a secret. Unless q.Unchanged says yes of the view, those reveals are in the
// audit log when it returns, so every value may be sent. The caller is remembered as a follower.
func (s *Service) Resolve(ctx context.Context, q Read) (*View, error) {
	v, err := s.awaitThen(ctx, q, (*View).unlock)
	if err == nil {
		v.recordFollower(ctx, q)
	}
	return v, err
}

func (s *Service) awaitThen(ctx context.Context, q Read, prepare func(*View, context.Context, Read) error) (*View, error) {
	v, err := s.Await(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := prepare(v, ctx, q); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

func (v *View) loadFor(ctx context.Context, q Read) error {
	if err := v.load(ctx); err != nil {
		return err
	}
	return q.checkRead(v.Chosen) // loading may have fallen back on other layers
}

func (v *View) unlock(ctx context.Context, q Read) error {
	if v.Stale && q.UpToDate(v.Namespaces) {
		return nil // nothing will be sent, so it does not matter whether the snapshots are still held
	}
	if err := v.loadFor(ctx, q); err != nil {
		return err
	}
	viewer := secret.ViewerFor(q.Principal, true)
	var revealed []model.Namespace
	for _, layer := range v.Layers {
		holds, err := layer.HasSecret(ctx)
		if err != nil {
			return err
		}
		if viewer.Hides(layer.Name, secret.Facts{Flagged: holds}) {
			return model.Refuse(events.CodeForbidden, "no_grant.layer",
				"{who} has no reveal grant on {layer}, which holds a secret; ask an administrator for one",
				"who", q.Principal.Name, "layer", layer.Name)
		}
		if holds {
			revealed = append(revealed, layer.Namespace)
		}
	}
	if q.UpToDate(v.Namespaces) {
		return nil
	}
	for _, ns := range revealed {
		if err := v.RecordReveal(ctx, ns, ""); err != nil {
			return err
		}
	}
	return nil
}

// CheckApp comes before any counter is read, so that a stranger to an app gets the same answer whatever exists.
// A grant on a public namespace of Apollo's is enough to ask for it.
func (q Read) CheckApp() error {
	if q.Public != "" && q.mayAskFor(q.Public) {
		return nil
	}
	for _, app := range q.Apps {
		if !q.mayAskFor(app) {
			return q.noReadGrant(model.Name{App: app, Env: q.Name().Env})
		}
	}
	return nil
}

func (q Read) mayAskFor(app string) bool {
	onApp := func(grant model.Name) bool { return model.Match(grant.App, app) }
	readable := func(name model.Name) bool { return q.Principal.Can(auth.Read, name.App, name.Env) }
	return (q.AnyEnv && slices.ContainsFunc(q.Principal.Patterns(auth.Read), onApp)) || slices.ContainsFunc(q.LayersOf(app), readable)
}

func (q Read) checkRead(found []model.Namespace) error {
	at := slices.IndexFunc(found, func(ns model.Namespace) bool {
		return ns.Exists() && !q.Principal.Can(auth.Read, ns.App, ns.Env)
	})
	if at < 0 {
		return nil
	}
	return q.noReadGrant(found[at].Name)
}

func (q Read) noReadGrant(name model.Name) error {
	return model.Refuse(events.CodeForbidden, "no_grant.read", "{who} has no read grant on {app}/{env}; ask an administrator for one",
		"who", q.Principal.Name, "app", model.Cut(name.App, 80), "env", model.Cut(name.Env, 80))
}

// ErrNothingPublished is the answer to a read of which no layer exists.
func (q Read) ErrNothingPublished() error {
	return model.Refuse(events.CodeNotFound, "no_namespace.layers",
		"nothing has been published in {namespace} or the layers beneath it; `sluice get` lists the namespaces",
		"namespace", model.Cut(q.Name(), 200))
}

// LookAfter waits for later to say yes of a namespace, whose revision after the caller has. If the caller has that from a
// history that a restore has lost, it returns at once, with lost as a later revision at which to give it as empty.
func (s *Service) LookAfter(
	ctx context.Context, c Caller, name model.Name, after int64, wait time.Duration, later func([]model.Namespace) bool,
) (v *View, lost int64, err error) {
	missing := func(found []model.Namespace) bool { return found[0].Revision == 0 && after > 0 }
	v, err = s.look(ctx, c, name, wait, func(found []model.Namespace) bool { return later(found) || missing(found) })
	if err == nil && v.Stale && v.Namespaces[0].Revision < after {
		// Another reader has given the caller more than this one remembers, and an answer at once would only bring it back.
		v.Close()
		v, err = s.look(ctx, c, name, wait, func(found []model.Namespace) bool { return found[0].Revision >= after && later(found) })
		return v, 0, err
	}
	if err != nil || !missing(v.Namespaces) {
		return v, 0, err
	}
	lost, err = s.Store.LostRevision(ctx)
	if err == nil && lost > after {
		return v, lost, nil
	}
	v.Close()
	if err != nil {
		return nil, 0, err
	}
	v, err = s.look(ctx, c, name, wait, later)
	return v, 0, err
}
