package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// MaxSmallRows bounds the rows of one PublishSmall. It is also the most terms that SQLite takes in a UNION.
const MaxSmallRows = 500

// Small is an import with so few rows that one transaction can record, plan and publish it: an edit, or a small event.
type Small struct {
	Import *model.Import
	// OnceKey may be empty.
	OnceKey []string
	// Keys are those that its rows name.
	Keys map[model.Name][]string
	// Overtakes lets it go ahead of other senders' imports that hold nothing yet.
	Overtakes bool
	Plan      PlanFunc
}

// PlanFunc gives an import its Result, and returns what it writes. It must do no I/O. After a deadlock it is called again.
type PlanFunc func(map[model.Name]model.Namespace, *Loaded) ([]model.Staged, error)

// PublishSmall publishes imports in order, in one transaction, each with revisions of its own. It passes over one whose
// OnceKey has been used. It stops before one that must queue or whose Plan fails, and returns how many it has dealt with.
// If that is none, the error says why: it is Plan's, or a *model.QueueError.
func (s *Store) PublishSmall(ctx context.Context, run []Small) (done int, err error) {
	keys := map[model.Name][]string{}
	for _, small := range run {
		for name, some := range small.Keys {
			keys[name] = append(keys[name], some...)
		}
	}
	namespaces, err := s.EnsureNamespaces(ctx, slices.Collect(maps.Keys(keys)))
	if err != nil {
		return 0, err
	}
	op := "publish_small"
	if run[0].Import.Kind == events.KindEdit {
		op = "edit"
	}
	err = s.write(ctx, op, func(t *tx) error {
		planner, err := t.lockForSmall(ctx, run, idsOf(slices.Collect(maps.Values(namespaces))), keys)
		if err != nil {
			return err
		}
		for done = 0; done < len(run); done++ {
			if err := planner.plan(run[done]); err != nil && done == 0 {
				return err
			} else if err != nil {
				break
			}
		}
		for _, p := range planner.planned {
			if err := t.abortOverriddenBySmall(ctx, p, planner.overlaid); err != nil {
				return err
			}
		}
		return t.publishPlanned(ctx, planner.planned)
	})
	if err != nil {
		return 0, err
	}
	return done, nil
}

// smallPlanner plans one small import after another, in a transaction that has locked their namespaces.
type smallPlanner struct {
	now    time.Time
	claims []claim
	// overlaid has the ids of the namespaces that have rollouts.
	overlaid map[int64]bool
	// namespaces, loaded and usedKeys are as the imports so far leave them.
	namespaces map[model.Name]model.Namespace
	loaded     *Loaded
	usedKeys   []string
	planned    []plannedSmall
}

type plannedSmall struct {
	Small
	// members are in name order.
	members []model.Member
	rows    []model.Staged
}

func (t *tx) lockForSmall(ctx context.Context, run []Small, ids []int64, keys map[model.Name][]string) (*smallPlanner, error) {
	p := &smallPlanner{namespaces: map[model.Name]model.Namespace{}, overlaid: map[int64]bool{}}
	fields := func(n *Overlaid) []any {
		return append(NamespaceFields(&n.Namespace), (*string)(&n.Steps), db.Time(&p.now))
	}
	locked, err := db.List(ctx, t.Conn, fields, "SELECT id, app, env, revision, COALESCE(overlays, ''), {now} FROM namespaces {by id} "+
		"WHERE id IN ("+db.Numbers(ids)+") ORDER BY id {for update}")
	if err != nil {
		return nil, err
	}
	for _, ns := range locked {
		p.namespaces[ns.Name], p.overlaid[ns.ID] = ns.Namespace, ns.Steps != ""
	}
	if p.claims, err = t.claims(ctx, run, ids); err != nil {
		return nil, err
	}
	if p.usedKeys, err = t.usedOnceKeys(ctx, run); err != nil {
		return nil, err
	}
	p.loaded, err = t.load(ctx, p.namespaces, keys)
	return p, err
}

func (t *tx) usedOnceKeys(ctx context.Context, run []Small) ([]string, error) {
	var keys []any
	for _, small := range run {
		if key := db.OnceKey(small.OnceKey); key != nil {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	return db.List(ctx, t.Conn, db.Scalar[string], "SELECT once_key FROM imports WHERE once_key IN ("+db.Marks("?", len(keys))+")", keys...)
}

// plan plans the next import over what the earlier ones leave, unless it is a repeat.
func (p *smallPlanner) plan(small Small) error {
	onceKey := db.Digest(small.OnceKey...)
	if len(small.OnceKey) > 0 && slices.Contains(p.usedKeys, onceKey) {
		return nil
	}
	own := make(map[model.Name]model.Namespace, len(small.Keys))
	for name := range small.Keys {
		own[name] = p.namespaces[name]
	}
	sender, ids := senderOf(small.Import), idsOf(slices.Collect(maps.Values(own)))
	if at := slices.IndexFunc(p.claims, func(c claim) bool { return c.blocks(small, sender, ids) }); at >= 0 {
		return &p.claims[at].QueueError
	}
	rows, err := small.Plan(own, p.loaded)
	if err != nil {
		return err
	}
	p.usedKeys, small.Import.Now = append(p.usedKeys, onceKey), p.now
	p.loaded.overlay(rows)
	next := plannedSmall{Small: small, rows: rows}
	for _, name := range slices.SortedFunc(maps.Keys(own), model.Name.Compare) {
		ns := own[name]
		written := slices.ContainsFunc(rows, func(row model.Staged) bool { return row.NamespaceID == ns.ID })
		next.members = append(next.members, model.Member{Namespace: ns, Named: true, Published: written})
		if written {
			p.namespaces[name] = ns.At(ns.Revision + 1)
		}
	}
	p.planned = append(p.planned, next)
	return nil
}
