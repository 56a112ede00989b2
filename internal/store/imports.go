package store

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

const selectImports = `SELECT seq, id, kind, status, phase, operator, actor, spec, result, batches, large, epoch,
	created_at, phase_at, finished_at, {now} FROM imports `

func importFields(i *model.Import) []any {
	return []any{&i.Seq, &i.ID, &i.Kind, &i.Status, &i.Phase, &i.Actor.Name, db.JSON(&i.Actor),
		db.JSON(&i.Spec), db.JSON(&i.Result),
		&i.Batches, &i.Large, &i.Epoch, db.Time(&i.CreatedAt), db.Time(&i.PhaseAt), db.Time(&i.FinishedAt), db.Time(&i.Now)}
}

// Import returns an import by id.
func (s *Store) Import(ctx context.Context, id string) (*model.Import, error) {
	return db.One(ctx, s.DB.Conn, importFields, selectImports+"WHERE id = ?", id)
}

// ImportBySeq returns the import that a lease is on.
func (s *Store) ImportBySeq(ctx context.Context, seq int64) (*model.Import, error) {
	return db.One(ctx, s.DB.Conn, importFields, selectImports+"WHERE seq = ?", seq)
}

// ImportByKey returns the import that was accepted under a once-key.
func (s *Store) ImportByKey(ctx context.Context, onceKey ...string) (*model.Import, error) {
	return db.One(ctx, s.DB.Conn, importFields, selectImports+"WHERE once_key = ?", db.Digest(onceKey...))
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
func (s *Store) Imports(ctx context.Context, f ImportFilter, limit int) ([]model.Import, error) {
	q := db.SQL(selectImports+"i WHERE seq < ? AND ", f.Before)
	q.Then(f.Audience.Imports())
	for _, test := range [][2]string{
		{"status", string(f.Status)}, {"kind", string(f.Kind)}, {"operator", f.Operator}, {ImportAuthor, f.Author},
	} {
		q.AddIf(test[1] != "", " AND "+test[0]+" = ?", test[1])
	}
	q.AddIf(!f.Since.IsZero(), " AND COALESCE(finished_at, created_at) >= ?", f.Since.UnixMilli())
	q.AddIf(!f.Until.IsZero(), " AND COALESCE(finished_at, created_at) < ?", f.Until.UnixMilli())
	if f.Namespace != (model.Name{}) {
		q.Add(" AND EXISTS (SELECT 1 FROM import_namespaces m JOIN namespaces n ON n.id = m.ns WHERE m.import_seq = i.seq AND m.named AND ")
		q.Then(fits([]model.Name{f.Namespace})).Add(")")
	}
	q.Add(" ORDER BY seq DESC LIMIT ?", limit)
	return db.List(ctx, s.DB.Conn, importFields, q.Text(), q.Args...)
}

// Tests of an import's row.
const (
	Unsettled = "phase IN ('validating', 'waiting', 'planning', 'staging', 'sweeping')"
	Undecided = "status IN ('PREVIEWED', 'PROPOSED')"
)

// Lingering lists the unsettled imports that have been in their phase for age. Those
// that are waiting come last, because the others are what they wait for.
func (s *Store) Lingering(ctx context.Context, age time.Duration, limit int) ([]model.Import, error) {
	return db.List(ctx, s.DB.Conn, importFields, selectImports+"WHERE "+Unsettled+
		" AND phase_at <= {now} - ? ORDER BY phase = 'waiting', phase_at LIMIT ?", age.Milliseconds(), limit)
}

// VisibleImport returns an import by id, or ErrNotFound if the audience may not see it.
func (s *Store) VisibleImport(ctx context.Context, id string, a Audience) (*model.Import, error) {
	q := db.SQL(selectImports+"i WHERE id = ? AND ", id).Then(a.Imports())
	return db.One(ctx, s.DB.Conn, importFields, q.Text(), q.Args...)
}
