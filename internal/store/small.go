package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// MaxSmallRows bounds the rows of one PublishSmall. It is also the most terms that SQLite takes in a UNION.
const MaxSmallRows = 500

// ErrMustQueue means that an import has to wait for another, and so cannot be published at once.
var ErrMustQueue = errors.New("an earlier import goes first")

// Small is an import with so few rows that one transaction can record, plan and publish it.
type Small struct {
	Import  *Import
	OnceKey []string
	// Keys are those that its rows name.
	Keys map[model.Name][]string
	Plan PlanFunc
}

// PlanFunc gives an import its Result, and returns what it writes. It is called at most once, and must do no I/O.
type PlanFunc func(map[model.Name]model.Namespace, *Loaded) ([]model.Staged, error)

// PublishSmall publishes imports in order, in one transaction, each with revisions of its own. It passes over one whose
// OnceKey has been used. It stops before one that must queue or whose Plan fails, and returns how many it has dealt with.
// If that is none, the error says why.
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
	err = s.writeOnce(ctx, "publish_small", func(t *tx) error {
		turn, err := t.lockForSmall(ctx, run, namespaces)
		if err != nil {
			return err
		}
		loaded, err := t.load(ctx, turn.namespaces, keys)
		if err != nil {
			return err
		}
		var planned []publication
		for _, small := range run {
			p, err := turn.plan(small, loaded)
			if err != nil && done == 0 {
				return err
			} else if err != nil {
				break
			}
			if done++; p != nil {
				planned = append(planned, *p)
			}
		}
		return t.publishWhole(ctx, planned)
	})
	if err != nil {
		return 0, markTransient(err)
	}
	return done, nil
}

// smallTurn is what one PublishSmall knows once it has locked its namespaces.
type smallTurn struct {
	now time.Time
	// namespaces are at the revisions that the imports so far leave.
	namespaces map[model.Name]model.Namespace
	// wanted has the namespaces that another import holds or waits for.
	wanted map[int64]bool
	// unread has the senders with an import whose namespaces are not known yet, and used the once-keys that are taken.
	unread, used map[string]bool
}

func (t *tx) lockForSmall(ctx context.Context, run []Small, namespaces map[model.Name]model.Namespace) (*smallTurn, error) {
	turn := &smallTurn{namespaces: namespaces, wanted: map[int64]bool{}, unread: map[string]bool{}, used: map[string]bool{}}
	ids := numbers(idsOf(slices.Collect(maps.Values(namespaces))))
	locked, err := list(ctx, t.conn, func(n *model.Namespace) []any { return append(namespaceFields(n), timeColumn{&turn.now}) },
		"SELECT id, app, env, revision, {now} FROM namespaces {by id} WHERE id IN ("+ids+") ORDER BY id {for update}")
	if err != nil {
		return nil, err
	}
	for _, ns := range locked {
		namespaces[ns.Name] = ns
	}
	return turn, t.findObstacles(ctx, turn, run, ids)
}

// findObstacles asks what blocker asks, and as that does in one statement.
func (t *tx) findObstacles(ctx context.Context, turn *smallTurn, run []Small, ids string) error {
	q := new(statement).add("SELECT id, '', '' FROM namespaces WHERE id IN (" + ids + ") AND holder IS NOT NULL" +
		" UNION ALL SELECT DISTINCT ns, '', '' FROM namespace_queue WHERE ns IN (" + ids + ")")
	var onceKeys []any
	asked := map[string]bool{}
	for _, small := range run {
		onceKeys = append(onceKeys, digest(small.OnceKey...))
		if sender := small.Import.sender(); !asked[sender] {
			asked[sender] = true
			q.add(" UNION ALL SELECT * FROM (SELECT 0 a, sender, '' b FROM imports "+
				"WHERE phase = 'validating' AND sender = ? AND NOT dry_run LIMIT 1) unread", sender)
		}
	}
	q.add(" UNION ALL SELECT 0, '', once_key FROM imports WHERE once_key IN ("+marks("?", len(run))+")", onceKeys...)
	type obstacle struct {
		namespace       int64
		sender, onceKey string
	}
	found, err := list(ctx, t.conn, func(o *obstacle) []any { return []any{&o.namespace, &o.sender, &o.onceKey} },
		q.text.String(), q.args...)
	for _, o := range found {
		turn.wanted[o.namespace], turn.unread[o.sender], turn.used[o.onceKey] = true, true, true
	}
	return err
}

// plan plans the next import over what the earlier ones leave. It returns nil for a repeat.
func (turn *smallTurn) plan(small Small, loaded *Loaded) (*publication, error) {
	imp, once := small.Import, digest(small.OnceKey...)
	if turn.used[once] {
		return nil, nil
	}
	own := make(map[model.Name]model.Namespace, len(small.Keys))
	for name := range small.Keys {
		own[name] = turn.namespaces[name]
		if turn.unread[imp.sender()] || turn.wanted[own[name].ID] {
			return nil, ErrMustQueue
		}
	}
	rows, err := small.Plan(own, loaded)
	if err != nil {
		return nil, err
	}
	turn.used[once], imp.now = true, turn.now
	loaded.overlay(rows)
	p := &publication{imp: imp, once: once, rows: rows}
	for _, name := range slices.SortedFunc(maps.Keys(own), model.Name.Compare) {
		ns := own[name]
		written := slices.ContainsFunc(rows, func(row model.Staged) bool { return row.NamespaceID == ns.ID })
		p.members = append(p.members, Member{Namespace: ns, Named: true, Published: written})
		if written {
			turn.namespaces[name] = ns.At(ns.Revision + 1)
		}
	}
	return p, nil
}
