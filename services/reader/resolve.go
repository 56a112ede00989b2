package reader

import (
	"context"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/services/reader/internal/snapshot"
)

// Query asks for an app's layers on a principal's behalf.
type Query struct {
	Principal *auth.Principal
	// App is whose configuration it is. The principal needs a grant on one of its layers, whether that exists or not.
	App string
	// Layers are canonical, and a later one wins. model.Layers gives the usual ones.
	Layers []model.Name
	// Unchanged reports whether the caller already has the layers at these revisions. Nil means that it has nothing.
	// It is called many times, and must be quick.
	Unchanged func([]model.Namespace) bool
	// Wait is how long to wait for as long as Unchanged says yes.
	Wait time.Duration

	// anyEnv lets a grant on any env of App do, in place of one on its layers. A layer that exists still needs its own.
	anyEnv bool
}

func (q Query) unchanged(layers []model.Namespace) bool {
	return q.Unchanged != nil && q.Unchanged(layers)
}

// Await returns the layers' revisions once they have changed, or the wait is over. It loads no items. The
// principal needs the read grant on every layer that exists. The view must be closed.
func (s *Service) Await(ctx context.Context, q Query) (*View, error) {
	if err := q.checkApp(); err != nil {
		return nil, err
	}
	if q.Unchanged == nil {
		q.Wait = 0
	}
	v, err := s.look(ctx, q.Principal, q.Layers, q.Wait, func(layers []model.Namespace) bool {
		return !q.unchanged(layers) || q.checkRead(layers) != nil
	})
	if err != nil {
		return nil, err
	}
	if err := q.checkRead(v.Namespaces); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// Resolve is Await with the view's Layers loaded, which are none if no layer exists. The principal also needs the
// reveal grant on each that holds a secret. Unless q.Unchanged says yes of the view, those reveals are in the
// audit log when it returns, so every value may be sent.
func (s *Service) Resolve(ctx context.Context, q Query) (*View, error) {
	v, err := s.Await(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := v.unlock(ctx, q); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

func (v *View) unlock(ctx context.Context, q Query) error {
	if v.Stale && q.unchanged(v.Namespaces) {
		return nil // nothing will be sent, so it does not matter whether the snapshots are still held
	}
	if err := v.load(ctx); err != nil {
		return err
	}
	// Loading may have fallen back on other layers.
	if err := q.checkRead(v.Namespaces); err != nil {
		return err
	}
	viewer := secret.ViewerFor(q.Principal, true)
	var revealed []model.Namespace
	for _, layer := range v.Layers {
		holds, err := layer.HoldsSecret(ctx)
		if err != nil {
			return err
		}
		if viewer.Hides(layer.Name, secret.Facts{Flagged: holds}) {
			return model.RefuseRequest(model.Forbidden, "no_grant.layer",
				"%s has no reveal grant on %s, which holds a secret; ask an administrator for one", q.Principal.Name, layer.Name)
		}
		if holds {
			revealed = append(revealed, layer.Namespace)
		}
	}
	if q.unchanged(v.Namespaces) {
		return nil
	}
	for _, ns := range revealed {
		if err := v.recordReveal(ctx, ns, ""); err != nil {
			return err
		}
	}
	return nil
}

// Merge visits each key's winning item, in key order, until visit returns false.
// If it returns an error, what was visited may be incomplete.
func (v *View) Merge(ctx context.Context, visit func(layer *Snapshot, item *model.PublishedItem) bool) error {
	return snapshot.Merge(ctx, v.Layers, "", visit)
}

// checkApp comes before any counter is read, so that a stranger to the app gets the same answer whatever exists.
func (q Query) checkApp() error {
	onApp := func(grant model.Name) bool { return model.Match(grant.App, q.App) }
	if q.anyEnv && slices.ContainsFunc(q.Principal.Patterns(auth.Read), onApp) {
		return nil
	}
	top := model.Name{App: q.App}
	for _, name := range q.Layers {
		if name.App != q.App {
			continue
		}
		if q.Principal.Can(auth.Read, name.App, name.Env) {
			return nil
		}
		top = name
	}
	return q.noReadGrant(top)
}

func (q Query) checkRead(layers []model.Namespace) error {
	at := slices.IndexFunc(layers, func(ns model.Namespace) bool {
		return ns.Revision > 0 && !q.Principal.Can(auth.Read, ns.App, ns.Env)
	})
	if at < 0 {
		return nil
	}
	return q.noReadGrant(layers[at].Name)
}

func (q Query) noReadGrant(name model.Name) error {
	return model.RefuseRequest(model.Forbidden, "no_grant.read", "%s has no read grant on %.80s/%.80s; ask an administrator for one",
		q.Principal.Name, name.App, name.Env)
}
