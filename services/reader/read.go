package reader

import (
	"context"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
)

// The kinds of client.
const (
	API    = "api"
	Spring = "spring"
	Apollo = "apollo"
)

// Caller is who reads.
type Caller struct {
	Principal *auth.Principal
	// Instance names the running copy of the application, and Client is its kind.
	Instance, Client string
	// Stopping ends once the caller is to wait no longer. Only a read that waits needs it.
	Stopping context.Context
}

// Read asks for an app's layers.
type Read struct {
	Caller
	// App is whose configuration it is. The principal needs a grant on one of its layers, whether that exists or not.
	App string
	// Envs are those that the caller asked for, as the list of instances shows them.
	Envs []string
	// Layers are canonical, and a later one wins. model.Layers gives the usual ones.
	Layers []model.Name
	// Unchanged reports whether the caller already has the layers at these revisions. Nil means that it has nothing.
	// It is called many times, and must be quick.
	Unchanged func([]model.Namespace) bool
	// Wait is how long to wait for as long as Unchanged says yes.
	Wait time.Duration
	// AnyEnv lets a grant on any env of App do, in place of one on its layers. A layer that exists still needs its own.
	AnyEnv bool
}

// UpToDate reports whether the caller already has the layers at these revisions.
func (q Read) UpToDate(layers []model.Namespace) bool {
	return q.Unchanged != nil && q.Unchanged(layers)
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
	v, err := s.look(ctx, q.Caller, q.Layers, q.Wait, func(layers []model.Namespace) bool {
		return !q.UpToDate(layers) || q.checkRead(layers) != nil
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

// Browse is Await with the view's Layers loaded. Their secrets must be masked.
func (s *Service) Browse(ctx context.Context, q Read) (*View, error) {
	return s.awaitThen(ctx, q, (*View).loadFor)
}

// Resolve is Await with the view's Layers loaded, which are none if no layer exists. The principal also needs the
// reveal grant on each that holds a secret. Unless q.Unchanged says yes of the view, those reveals are in the
// audit log when it returns, so every value may be sent.
func (s *Service) Resolve(ctx context.Context, q Read) (*View, error) {
	return s.awaitThen(ctx, q, (*View).unlock)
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
	return q.checkRead(v.Namespaces) // loading may have fallen back on other layers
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

// CheckApp comes before any counter is read, so that a stranger to the app gets the same answer whatever exists.
func (q Read) CheckApp() error {
	onApp := func(grant model.Name) bool { return model.Match(grant.App, q.App) }
	if q.AnyEnv && slices.ContainsFunc(q.Principal.Patterns(auth.Read), onApp) {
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

func (q Read) checkRead(layers []model.Namespace) error {
	at := slices.IndexFunc(layers, func(ns model.Namespace) bool {
		return ns.Revision > 0 && !q.Principal.Can(auth.Read, ns.App, ns.Env)
	})
	if at < 0 {
		return nil
	}
	return q.noReadGrant(layers[at].Name)
}

func (q Read) noReadGrant(name model.Name) error {
	return model.Refuse(events.CodeForbidden, "no_grant.read", "{who} has no read grant on {app}/{env}; ask an administrator for one",
		"who", q.Principal.Name, "app", model.Cut(name.App, 80), "env", model.Cut(name.Env, 80))
}

// ErrNothingPublished is the answer to a read of which no layer exists.
func (q Read) ErrNothingPublished() error {
	return model.Refuse(events.CodeNotFound, "no_namespace.layers",
		"nothing has been published in {namespace} or the layers beneath it; `sluice get` lists the namespaces",
		"namespace", q.Layers[len(q.Layers)-1])
}

// LookAfter waits for a namespace to pass the revision that its caller has. If the caller has it from a history
// that a restore has lost, it returns at once, with lost as a later revision at which to give it as empty.
func (s *Service) LookAfter(
	ctx context.Context, c Caller, name model.Name, after int64, wait time.Duration,
) (v *View, lost int64, err error) {
	later := func(found []model.Namespace) bool { return found[0].Revision > after }
	missing := func(found []model.Namespace) bool { return found[0].Revision == 0 && after > 0 }
	v, err = s.look(ctx, c, []model.Name{name}, wait, func(found []model.Namespace) bool { return later(found) || missing(found) })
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
	v, err = s.look(ctx, c, []model.Name{name}, wait, later)
	return v, 0, err
}
