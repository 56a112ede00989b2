package reader

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader/internal/counter"
	"github.com/sluice/sluice/services/reader/internal/share"
	"github.com/sluice/sluice/services/reader/internal/snapshot"
)

// Snapshot is the items of one revision.
type Snapshot = snapshot.Snapshot

// View is one request's sight of some namespaces, all at one instant. It must be closed.
type View struct {
	// Namespaces are those that were asked for, in order. One that does not exist is at revision 0.
	Namespaces []model.Namespace
	// Chosen are those of them that no other replaces.
	Chosen []model.Namespace
	// Layers are the snapshots of the chosen ones that exist, once they have been loaded.
	Layers []*Snapshot
	// Stale is true if the database is out of reach, and this is what the process last served.
	Stale bool

	service *Service
	caller  Caller
	// place is nil once a parked wait has taken it over.
	place *share.Places
	lease snapshot.Lease
	// survey is nil in a view of one namespace.
	survey *survey
	// name is the same for all views of these namespaces.
	name      string
	statement uint64
}

// Look returns a view of one namespace, which is not loaded. The caller checks the grant.
func (s *Service) Look(ctx context.Context, c Caller, name model.Name) (*View, error) {
	return s.look(ctx, c, name, 0, nil)
}

// look is glance at one namespace, which can then be served stale.
func (s *Service) look(
	ctx context.Context, c Caller, name model.Name, wait time.Duration, moved func([]model.Namespace) bool,
) (*View, error) {
	v, err := s.glance(ctx, c, []model.Name{name}, wait, moved)
	if err == nil {
		v.rememberIfAny()
	}
	return v, err
}

// glance reads the counters of some namespaces, waiting up to wait for moved to say yes. It checks no grant.
func (s *Service) glance(
	ctx context.Context, c Caller, names []model.Name, wait time.Duration, moved func([]model.Namespace) bool,
) (*View, error) {
	p := c.Principal
	v := &View{service: s, caller: c, place: s.readers, lease: snapshot.Lease{Loader: s.loader, Principal: p.Name}}
	name := make([]byte, 0, 256)
	names = slices.Clone(names)
	for i, n := range names {
		if !n.Storable() {
			// It cannot exist, and a name of any length must not be kept in memory.
			names[i] = model.Name{}
		}
		name = strconv.AppendQuote(strconv.AppendQuote(name, names[i].App), names[i].Env)
	}
	v.name = string(name)
	if wait > 0 && !c.HasPlace {
		v.place = s.watchers
	}
	if c.waited() != nil {
		v.place.Retake(p.Name)
	} else if err := s.take(v.place, p); err != nil {
		return nil, err
	}
	var reading counter.Reading
	var err error
	if wait > 0 {
		reading, err = v.wait(ctx, names, wait, func(found []model.Namespace) bool { return moved(c.sees(found)) })
	} else {
		reading, err = s.counters.Read(ctx, names)
	}
	if err == nil {
		v.adopt(reading)
	} else {
		err = v.fallBack(err)
	}
	if err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

func (s *Service) take(places *share.Places, p *auth.Principal) error {
	if places.Take(p.Name) {
		return nil
	}
	s.metrics.refused.Inc()
	return model.Refuse(events.CodeTooMany, "too_many_readers",
		"this server has no place for another read by {who}; try again, add readers, or raise limits.watchers", "who", p.Name)
}

// HoldPlace takes a watcher's place until leave, for what stays between its reads, such as a connection.
func (s *Service) HoldPlace(p *auth.Principal) (leave func(), err error) {
	if err := s.take(s.watchers, p); err != nil {
		return nil, err
	}
	return func() { s.watchers.Leave(p.Name) }, nil
}

// Close gives back the view's place and its snapshots.
func (v *View) Close() {
	v.lease.Release()
	if v.place != nil {
		v.place.Leave(v.caller.Principal.Name)
	}
}

func (v *View) adopt(reading counter.Reading) {
	seen := v.caller.sees(reading.Namespaces)
	v.Namespaces, v.Chosen, v.statement, v.lease.Era = seen, seen, reading.Statement, reading.Era
}

// Exists reports whether any of the chosen namespaces exists.
func (v *View) Exists() bool { return slices.ContainsFunc(v.Chosen, model.Namespace.Exists) }

// fallBack turns to the reading that was last served, if cause is an outage and there is one. It takes
// that reading whole: the latest counter of each layer by itself could show half of an import.
func (v *View) fallBack(cause error) error {
	last, ok := v.service.served.Get(v.name)
	if !ok || !errors.Is(cause, model.ErrUnavailable) {
		return cause
	}
	v.adopt(last)
	v.Stale = true
	v.service.metrics.stale.Inc()
	return nil
}

// orFallBack takes a step. If the database fails meanwhile, the view goes back to an earlier, stale reading, and takes it again.
func (v *View) orFallBack(ctx context.Context, step func(context.Context) error) error {
	err := step(ctx)
	if err == nil || v.Stale {
		return err
	}
	if err := v.fallBack(err); err != nil {
		return err
	}
	return step(ctx)
}

// choose fills Chosen.
func (v *View) choose(ctx context.Context) (err error) {
	if v.survey != nil {
		v.Chosen, err = v.InEffect(ctx, v.Sights()[0])
	}
	return err
}

// load fills Layers.
func (v *View) load(ctx context.Context) error {
	err := v.orFallBack(ctx, v.loadEach)
	if err == nil && !v.Stale && v.Exists() {
		last, _ := v.service.served.Get(v.name)
		if v.statement > last.Statement && (v.lease.Era != last.Era || !slices.Equal(v.Namespaces, last.Namespaces)) {
			v.service.served.Add(v.name, v.reading())
		}
	}
	return err
}

func (v *View) loadEach(ctx context.Context) error {
	v.Layers = nil
	if v.Stale { // it may have just fallen back
		if err := v.choose(ctx); err != nil {
			return err
		}
	}
	for _, ns := range v.Chosen {
		if !ns.Exists() {
			continue
		}
		layer, err := v.loadOne(ctx, ns)
		if err != nil {
			return err
		}
		v.Layers = append(v.Layers, layer)
	}
	return nil
}

// loadOne returns a namespace that exists, as the caller has it.
func (v *View) loadOne(ctx context.Context, ns model.Namespace) (*Snapshot, error) {
	if !v.Stale {
		return v.lease.LoadAsSeen(ctx, ns)
	}
	held := v.lease.HeldAsSeen(ns)
	if held == nil || !held.InMemory() {
		return nil, counter.ErrDown
	}
	return held, nil
}

// Delta returns what has changed in a layer since a revision, or nil if the answer has to be the whole.
func (v *View) Delta(ctx context.Context, ns model.Namespace, since int64) (*snapshot.Delta, error) {
	if v.Stale {
		return nil, nil
	}
	delta, err := v.lease.Delta(ctx, ns, since)
	if errors.Is(err, model.ErrUnavailable) {
		return nil, nil
	}
	return delta, err
}

// RecordReveal must succeed before a secret of ns leaves. With key set, it covers that secret alone.
func (v *View) RecordReveal(ctx context.Context, ns model.Namespace, key string) error {
	record := func() error { return v.service.Audit.RevealRead(ctx, v.caller.Principal.Actor(), ns, key) }
	if !v.Stale {
		return record()
	}
	// A repeat is answered from memory. A first reveal would wait for as long as the database hangs.
	result := make(chan error, 1)
	go func() { result <- loop.Catching(record)() }()
	select {
	case err := <-result:
		return err
	case <-time.After(time.Second):
		return counter.ErrDown
	}
}

// At returns the view's one namespace at a revision, 0 being the published one. A later revision is refused, because
// it may hold staged rows. An earlier one is always read from the database, since retention may have removed it.
func (v *View) At(ctx context.Context, revision int64) (*Snapshot, error) {
	if revision == 0 || revision == v.Namespaces[0].Revision {
		if err := v.load(ctx); err != nil {
			return nil, err
		}
	}
	latest := v.Namespaces[0]
	switch {
	case revision == 0 || revision == latest.Revision:
		return v.Layers[0], nil
	case v.Stale:
		return nil, counter.ErrDown
	case revision > latest.Revision || revision < 0:
		return nil, model.NoSuchRevision(latest, revision)
	}
	return snapshot.Stored(v.service.Store, latest.At(revision)), nil
}

// Remember lets the view be served stale, even if it has no layers. Without it, a Spring app that has
// only a prod layer could not start during an outage, because its first request would fail.
func (v *View) Remember() {
	if !v.Stale && v.statement > 0 {
		v.service.served.ContainsOrAdd(v.name, v.reading())
	}
}

// rememberIfAny lets a watcher be told during an outage that there is no news, even with no snapshot.
func (v *View) rememberIfAny() {
	if v.Exists() {
		v.Remember()
	}
}

func (v *View) reading() counter.Reading {
	return counter.Reading{Namespaces: v.Namespaces, Statement: v.statement, Era: v.lease.Era}
}

func (v *View) inMemory() bool {
	return !slices.ContainsFunc(v.Layers, func(layer *Snapshot) bool { return !layer.InMemory() })
}
