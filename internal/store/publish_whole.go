package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// A publication is an import that is recorded, written and published by one transaction: an edit, or a small event.
type publication struct {
	imp  *Import
	once any
	// members are in name order.
	members []Member
	rows    []model.Staged
	// key is an edit's, for the audit log.
	key string
}

// publishWhole leaves what staging and publishing would, with one statement for each table however many imports there are.
// The caller has locked their namespaces, which no import holds.
func (t *tx) publishWhole(ctx context.Context, all []publication) error {
	if len(all) == 0 {
		return nil
	}
	if err := t.insertPublished(ctx, all); err != nil {
		return err
	}
	w := newWholeWrites()
	for _, p := range all {
		if err := t.saveCredits(ctx, p.imp); err != nil {
			return err
		}
		standing := Standing{Named: p.members[:min(len(p.members), events.Shown)], NamedCount: len(p.members)}
		completion, err := t.store.reporter.ImportCompleted(p.imp, standing)
		if err != nil {
			return err
		}
		w.add(p, completion)
		t.afterCommit(func() { t.store.settled(p.imp) })
	}
	t.afterCommit(t.store.Changed.Fire)
	t.afterCommit(t.store.Noticed.Fire)
	return t.writeWhole(ctx, w)
}

// insertPublished records imports that have succeeded, and gives each its Seq.
func (t *tx) insertPublished(ctx context.Context, all []publication) error {
	records := inserts{into: `imports (id, kind, status, phase, operator, actor, sender, once_key, dry_run, large, spec, result,
		created_at, phase_at, finished_at)`}
	var ids []any
	for _, p := range all {
		imp, now := p.imp, p.imp.now.UnixMilli()
		imp.Status, imp.Phase = events.Success, events.PhaseDone
		imp.CreatedAt, imp.PhaseAt, imp.FinishedAt = imp.now, imp.now, imp.now
		imp.countSame()
		records.add(imp.ID, imp.Kind, imp.Status, imp.Phase, imp.Actor.Name, actorText(imp.Actor), imp.sender(), p.once, false, false,
			jsonText(imp.Spec), jsonText(imp.Result), now, now, now)
		ids = append(ids, imp.ID)
	}
	var err error
	if all[0].imp.Seq, err = t.insert(ctx, records.query(), records.args...); err != nil || len(all) == 1 {
		return err
	}
	// The rows' numbers rise in their order, but not always by one.
	seqs, err := list(ctx, t.conn, scalar[int64], "SELECT seq FROM imports WHERE id IN ("+marks("?", len(ids))+") ORDER BY seq", ids...)
	for i, seq := range seqs {
		all[i].imp.Seq = seq
	}
	return err
}

// wholeWrites are the rows that go with some publications.
type wholeWrites struct {
	members, revisions, outbox, callbacks inserts
	versions                              []model.Staged
	audit                                 []model.AuditRecord
	// counters has the last revision of each namespace that is written.
	counters map[int64]int64
}

func newWholeWrites() *wholeWrites {
	return &wholeWrites{
		members:   inserts{into: "import_namespaces (import_seq, ns, named, base)"},
		revisions: inserts{into: "revisions (ns, rev, import_id, operator, created_at)"},
		outbox:    inserts{into: "outbox (topic, ns, rev, ref, message_key, payload, traceparent, created_at)"},
		callbacks: inserts{into: "callbacks (ref, url, payload, due_at)"},
		counters:  map[int64]int64{},
	}
}

func (w *wholeWrites) add(p publication, completion Completion) {
	imp, now := p.imp, p.imp.now.UnixMilli()
	w.versions = append(w.versions, p.rows...)
	for _, m := range p.members {
		w.members.add(imp.Seq, m.ID, m.Named, m.Revision)
		if !m.Published {
			continue
		}
		revision := m.Revision + 1
		w.counters[m.ID] = revision
		w.revisions.add(m.ID, revision, imp.ID, imp.Actor.Name, now)
		w.outbox.add(events.TopicConfigChanged, m.ID, revision, imp.ID, "", nil, imp.TraceParent, now)
		w.audit = append(w.audit, model.AuditRecord{
			Actor: imp.Actor, Action: model.AuditChange, Name: m.Name, Key: p.key, Revision: revision, Ref: imp.ID, Detail: changeDetail(imp),
		})
	}
	w.outbox.add(completion.Topic, 0, 0, imp.ID, completion.Key, completion.Payload, imp.TraceParent, now)
	if url := imp.Options.CallbackURL; url != "" {
		w.callbacks.add(imp.ID, url, completion.Payload, now)
	}
}

func (t *tx) writeWhole(ctx context.Context, w *wholeWrites) error {
	for _, rows := range []inserts{w.members, w.revisions, w.outbox, w.callbacks} {
		if rows.count == 0 {
			continue
		}
		if err := t.exec(ctx, rows.query(), rows.args...); err != nil {
			return err
		}
	}
	if len(w.counters) == 0 {
		return nil
	}
	if err := t.insertVersions(ctx, w.versions); err != nil {
		return err
	}
	if err := t.audit(ctx, w.audit...); err != nil {
		return err
	}
	ids := slices.Sorted(maps.Keys(w.counters))
	var cases strings.Builder
	for _, id := range ids {
		fmt.Fprintf(&cases, " WHEN %d THEN %d", id, w.counters[id])
	}
	update := "UPDATE namespaces {by id} SET revision = CASE id" + cases.String() + " END WHERE id IN (" + numbers(ids) + ")"
	if err := t.exec(ctx, update); err != nil {
		return err
	}
	_, err := t.leap(ctx, ids)
	return err
}

// inserts are rows for one INSERT.
type inserts struct {
	// into is a table and its columns.
	into  string
	args  []any
	count int
}

func (i *inserts) add(values ...any) {
	i.args = append(i.args, values...)
	i.count++
}

func (i *inserts) query() string {
	return "INSERT INTO " + i.into + " VALUES " + marks("("+marks("?", len(i.args)/i.count)+")", i.count)
}
