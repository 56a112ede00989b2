package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Kinds are all the kinds of import.
var Kinds = []events.Kind{
	events.KindFile, events.KindEvent, events.KindEdit, events.KindRetry, events.KindRollback, events.KindPromotion,
	events.KindRestoration, events.KindReplacement, events.KindRetirement,
}

// Import is an import's record.
type Import struct {
	// Seq is the order in which imports were accepted.
	Seq    int64
	ID     string
	Kind   events.Kind
	Status events.Status
	Phase  events.Phase
	Actor  model.Actor
	Spec
	Result
	// Batches is how many batches the plan has.
	Batches                        int
	CreatedAt, PhaseAt, FinishedAt time.Time
	// Deferred tells Accept that the import is to wait for room in its principal's queue.
	Deferred bool

	epoch int64
	now   time.Time // by the database's clock, when the record was read
}

// Spec is what was asked for.
type Spec struct {
	Options     events.ImportOptions `json:"options"`
	Input       Input                `json:"input"`
	FileName    string               `json:"fileName,omitempty"`
	ParentID    string               `json:"parentId,omitempty"`
	Request     *events.Request      `json:"request,omitempty"`
	TraceParent string               `json:"traceparent,omitempty"`
	// Authors had a hand in the rows before the Actor: theirs is the import that was applied or retried.
	Authors []model.Actor `json:"authors,omitempty"`
	// Proposal is set once the import has needed approval.
	Proposal *Proposal `json:"proposal,omitempty"`
	// CopiedFrom is set on the retry of a promotion, to the namespace that its rows came from.
	CopiedFrom *model.Name `json:"copiedFrom,omitempty"`
	// RetriesRollbackOf is set on the retry of a rollback, to the import that it undoes.
	RetriesRollbackOf string `json:"retriesRollbackOf,omitempty"`
	// Fingerprint tells a repeated request from another one under the same key.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Input says where an import's rows are. One field is set, apart from Large.
type Input struct {
	File        string               `json:"file,omitempty"`  // the blob of a spreadsheet
	Items       string               `json:"items,omitempty"` // the blob of an event's items
	UnappliedOf string               `json:"unappliedOf,omitempty"`
	RollbackOf  string               `json:"rollbackOf,omitempty"`
	Promotion   *events.KeyPromotion `json:"promotion,omitempty"`
	Restoration *events.Restoration  `json:"restoration,omitempty"` // its time is never an age
	Replacement string               `json:"replacement,omitempty"` // the blob of the request, whose texts may be secrets
	Retirement  *events.Retirement   `json:"retirement,omitempty"`
	// Large inputs wait their turn for memory.
	Large bool `json:"large,omitempty"`
}

// Result is what has come of an import so far.
type Result struct {
	Counts events.Counts     `json:"counts"`
	Errors []events.RowError `json:"errors,omitempty"`
	Remarks
	// Plan is the key of the plan's blob, once there is one.
	Plan string `json:"plan,omitempty"`
	// Same counts the planned updates that will turn out to change nothing. Nobody is told until they are published.
	Same int `json:"same,omitempty"`
	// Linked rows depend on one another, so one failed batch stops them all.
	Linked bool `json:"linked,omitempty"`
	// Scoped is true if every row lies in one of the import's recorded namespaces.
	// Otherwise grants on those namespaces are not enough to see it.
	Scoped bool `json:"scoped,omitempty"`
	// Ending is the status that the import gets once it has been swept.
	Ending events.Status `json:"ending,omitempty"`
}

// Withdraw recounts the planned changes as not applied.
func (r *Result) Withdraw() {
	c := &r.Counts
	c.NotApplied += c.Changed()
	c.Added, c.Updated, c.Deleted, c.Pruned = 0, 0, 0, 0
}

// countSame recounts the updates that have changed nothing, as they are published.
func (r *Result) countSame() {
	r.Counts.Updated -= r.Same
	r.Counts.Unchanged += r.Same
}

// Published reports whether the import's changes became visible.
func (i *Import) Published() bool { return i.Status == events.Success || i.Status == events.Partial }

// Undecided reports whether the import is a plan that waits for a person: a preview or a proposal.
func (i *Import) Undecided() bool { return i.Status == events.Previewed || i.Status == events.Proposed }

// Source returns the namespace that the import's rows were copied from, or nil.
func (i *Import) Source() *model.Name {
	if p := i.Input.Promotion; p != nil {
		return &model.Name{App: p.App, Env: p.From}
	}
	return i.CopiedFrom
}

// sender is whose imports publish in order: an event source, or else the operator.
func (i *Import) sender() string {
	if i.Request != nil {
		return digest("source", i.Request.Source)
	}
	return digest("operator", i.Actor.Name)
}

const selectImports = `SELECT seq, id, kind, status, phase, operator, actor, spec, result, batches, epoch,
	created_at, phase_at, finished_at, {now} FROM imports `

func importFields(i *Import) []any {
	return []any{&i.Seq, &i.ID, &i.Kind, &i.Status, &i.Phase, &i.Actor.Name, actorColumn{&i.Actor},
		jsonColumn{&i.Spec}, jsonColumn{&i.Result},
		&i.Batches, &i.epoch, timeColumn{&i.CreatedAt}, timeColumn{&i.PhaseAt}, timeColumn{&i.FinishedAt}, timeColumn{&i.now}}
}

// Import returns an import by id.
func (s *Store) Import(ctx context.Context, id string) (*Import, error) {
	return one(ctx, s.conn, importFields, selectImports+"WHERE id = ?", id)
}

// ImportBySeq returns the import that a lease is on.
func (s *Store) ImportBySeq(ctx context.Context, seq int64) (*Import, error) {
	return one(ctx, s.conn, importFields, selectImports+"WHERE seq = ?", seq)
}

// ImportByKey returns the import that was accepted under a once-key.
func (s *Store) ImportByKey(ctx context.Context, onceKey ...string) (*Import, error) {
	return one(ctx, s.conn, importFields, selectImports+"WHERE once_key = ?", digest(onceKey...))
}

// ImportFilter picks imports. An empty field picks any, apart from Audience and Before.
type ImportFilter struct {
	Audience         Audience
	Status           events.Status
	Kind             events.Kind
	Operator, Author string
	// Namespace is a pattern that one of the import's must fit.
	Namespace model.Name
	// Since and Until bound when an import ended or, until it has, when it began.
	Since, Until time.Time
	// Before is a sequence number.
	Before int64
}

// Imports lists the imports that a filter picks, newest first.
func (s *Store) Imports(ctx context.Context, f ImportFilter, limit int) ([]Import, error) {
	q := new(statement).add(selectImports+"i WHERE seq < ? AND ", f.Before)
	s.visibleImports(q, f.Audience)
	for _, test := range [][2]string{
		{"status", string(f.Status)}, {"kind", string(f.Kind)}, {"operator", f.Operator}, {s.authorName(), f.Author},
	} {
		if test[1] != "" {
			q.add(" AND "+test[0]+" = ?", test[1])
		}
	}
	if !f.Since.IsZero() {
		q.add(" AND COALESCE(finished_at, created_at) >= ?", f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		q.add(" AND COALESCE(finished_at, created_at) < ?", f.Until.UnixMilli())
	}
	if f.Namespace != (model.Name{}) {
		q.add(" AND EXISTS (SELECT 1 FROM import_namespaces m JOIN namespaces n ON n.id = m.ns WHERE m.import_seq = i.seq AND m.named AND ")
		q.fits([]model.Name{f.Namespace}).add(")")
	}
	q.add(" ORDER BY seq DESC LIMIT ?", limit)
	return list(ctx, s.conn, importFields, q.text.String(), q.args...)
}

const (
	unsettled = "phase IN ('validating', 'waiting', 'planning', 'staging', 'sweeping')"
	undecided = "status IN ('PREVIEWED', 'PROPOSED')"
)

// Accept records a new import, due for validation. One that already has an
// ErrorMessage is recorded as failed. If onceKey has been used before, nothing is
// recorded and the first import comes back instead.
func (s *Store) Accept(ctx context.Context, imp *Import, onceKey ...string) (*Import, error) {
	var once any
	if len(onceKey) > 0 {
		once = digest(onceKey...)
	}
	var err error
	if imp.ErrorMessage == "" {
		err = s.direct().insertImport(ctx, imp, once)
	} else {
		err = s.write(ctx, "accept", func(t *tx) error {
			if err := t.insertImport(ctx, imp, once); err != nil {
				return err
			}
			return t.settle(ctx, imp, events.Failed)
		})
	}
	if duplicate(err) && once != nil {
		return s.ImportByKey(ctx, onceKey...)
	}
	if err != nil {
		return nil, err
	}
	s.Changed.Fire()
	return imp, nil
}

func (c conn) insertImport(ctx context.Context, imp *Import, once any) (err error) {
	imp.Status, imp.Phase = events.Pending, events.PhaseValidating
	imp.CreatedAt = cmp.Or(imp.now, time.Now().UTC().Truncate(time.Millisecond))
	imp.PhaseAt, imp.now = imp.CreatedAt, imp.CreatedAt
	imp.Seq, err = c.insert(ctx, `INSERT INTO imports
		(id, kind, status, phase, operator, actor, sender, once_key, dry_run, large, spec, result, created_at, phase_at, due_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, {now}, CASE WHEN NOT ? THEN {now} END)`,
		imp.ID, imp.Kind, imp.Status, imp.Phase, imp.Actor.Name, actorText(imp.Actor), imp.sender(), once,
		imp.Options.DryRun, imp.Input.Large, jsonText(imp.Spec), jsonText(imp.Result), imp.CreatedAt.UnixMilli(), imp.Deferred)
	return err
}

// Drained reports whether no import is under way, every event has been sent, and nothing waits to be sealed.
func (s *Store) Drained(ctx context.Context) (bool, error) {
	_, err := one(ctx, s.conn, scalar[int], "SELECT 1 FROM imports WHERE "+unsettled+
		" UNION ALL SELECT 1 FROM outbox UNION ALL SELECT 1 FROM callbacks WHERE attempts <= 1 AND epoch < 2"+
		" UNION ALL SELECT 1"+queuedAndPublished+" LIMIT 1")
	if errors.Is(err, ErrNotFound) {
		return true, nil
	}
	return false, err
}
