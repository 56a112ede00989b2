package store

import (
	"cmp"
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// Enqueue records a validated import's namespaces and puts it in their queues.
// If take is set it also tries to take them, as Take does.
func (s *Store) Enqueue(ctx context.Context, l Lease, result model.Result, members []model.Member, take bool) (taken bool, err error) {
	err = s.write(ctx, "enqueue", func(t *tx) error {
		imp, err := t.guardLease(ctx, l, events.PhaseValidating)
		if err != nil {
			return err
		}
		imp.Result = result
		if err := t.recordMembers(ctx, imp, members); err != nil {
			return err
		}
		if err := t.enqueue(ctx, imp); err != nil {
			return err
		}
		taken = false
		// Whether an applied preview must be planned again is for Take to find.
		if take && imp.Plan == "" {
			taken, err = t.take(ctx, imp, keepLease)
			if taken || err != nil {
				return err
			}
		}
		return t.move(ctx, imp, events.PhaseWaiting, events.Pending, dropLease)
	})
	return taken, err
}

func (t *tx) recordMembers(ctx context.Context, imp *model.Import, members []model.Member) error {
	// It keeps those of its last plan until it has a new one, so that the same people can see it meanwhile.
	if imp.Replanned() && len(members) > 0 {
		if err := t.dropMembers(ctx, imp); err != nil {
			return err
		}
	}
	return t.insertMembers(ctx, memberRows(imp, members))
}

func memberRows(imp *model.Import, members []model.Member) (rows [][]any) {
	for _, m := range members {
		rows = append(rows, []any{imp.Seq, m.ID, m.Named, m.Revision})
	}
	return rows
}

func (t *tx) insertMembers(ctx context.Context, rows [][]any) error {
	return t.InsertRows(ctx, "import_namespaces (import_seq, ns, named, base)", "(?, ?, ?, ?)", rows)
}

func (t *tx) dropMembers(ctx context.Context, imp *model.Import) error {
	return t.Exec(ctx, "DELETE FROM import_namespaces WHERE import_seq = ?", imp.Seq)
}

func (t *tx) enqueue(ctx context.Context, imp *model.Import) error {
	return t.Exec(ctx, "INSERT INTO namespace_queue (ns, import_seq) "+
		"SELECT ns, import_seq FROM import_namespaces WHERE import_seq = ? AND named",
		imp.Seq)
}

// Candidate is an import that is due or waiting.
type Candidate struct {
	Lease
	Operator string
	Phase    events.Phase
	Large    bool
	// Blocked is true while a waiting import must go on waiting.
	Blocked bool
}

// Candidates lists, oldest first, the imports that a worker could Claim and those
// that are waiting to Take their namespaces.
func (s *Store) Candidates(ctx context.Context) ([]Candidate, error) {
	const columns = "SELECT 'imports', i.seq, i.epoch, i.attempts, i.operator, i.phase, i.large, "
	fields := func(c *Candidate) []any {
		return append(ImportWork.fields(&c.Lease), &c.Operator, &c.Phase, &c.Large, &c.Blocked)
	}
	return db.List(ctx, s.DB.Conn, fields,
		columns+"0 FROM imports i WHERE "+ImportWork.IsDue()+" UNION ALL "+
			columns+blocker+" IS NOT NULL FROM imports i WHERE i.phase = 'waiting' ORDER BY 2")
}

// Amendments replace a preview's own options, unless they are zero.
type Amendments struct {
	Partial *bool
	Reason  string
	Release events.Release
}

// Apply queues a preview to run under the same id. It returns ErrMovedOn if the import is not a preview.
func (s *Store) Apply(ctx context.Context, seq int64, by model.Actor, amend Amendments) error {
	return s.write(ctx, "apply", func(t *tx) error {
		imp, err := t.guard(ctx, seq, events.PhaseDone)
		if err != nil {
			return err
		}
		if imp.Status != events.Previewed {
			return ErrMovedOn
		}
		err = auditImport(ctx, t.Conn, imp, model.AuditRecord{Actor: by, Action: model.AuditApply, Detail: "author=" + imp.AuthorName()})
		if err != nil {
			return err
		}
		imp.Options.DryRun = false
		if amend.Partial != nil {
			imp.Options.Partial = *amend.Partial
		}
		imp.Options.Reason = cmp.Or(amend.Reason, imp.Options.Reason)
		imp.Options.Release = imp.Options.With(amend.Release)
		// Whoever applies a preview is the one who changes the configuration.
		if !by.Equal(imp.Actor) {
			imp.Authors = imp.Contributors()
		}
		if by.Name != imp.Actor.Name {
			imp.Warn(model.Say("previewed_by", "previewed by {who}", "who", imp.Actor.Name))
		}
		// Even under the same name, the caller may have other claims by now.
		if err := t.Exec(ctx, "UPDATE imports SET operator = ?, actor = ? WHERE seq = ?", by.Name, db.ActorText(by), seq); err != nil {
			return err
		}
		if err := t.enqueue(ctx, imp); err != nil {
			return err
		}
		return t.move(ctx, imp, events.PhaseWaiting, events.Pending, dropLease)
	})
}

// An import that is accepted while its principal's queue is full is deferred: it is
// validating but not due, so it costs the workers nothing until there is room for it.

// Queued counts an operator's imports that have not settled, but no further than limit.
func (s *Store) Queued(ctx context.Context, operator string, limit int) (int, error) {
	return db.Value[int](ctx, s.DB.Conn,
		"SELECT COUNT(*) FROM (SELECT 1 FROM imports {by operator} WHERE "+Unsettled+" AND operator = ? LIMIT ?) queued",
		operator, limit)
}

// OperatorsWithDeferred lists the operators who have a deferred import.
func (s *Store) OperatorsWithDeferred(ctx context.Context) ([]string, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[string],
		"SELECT DISTINCT operator FROM imports {by operator} WHERE phase = 'validating' AND due_at IS NULL")
}

// ResumeDeferred makes an operator's oldest deferred imports due, as far as there is room for
// them among limit. Only older imports take room, because a later one may be waiting for these.
func (s *Store) ResumeDeferred(ctx context.Context, operator string, limit int) error {
	const theirs = " FROM imports {by operator} WHERE operator = ? AND "
	oldest, err := db.List(ctx, s.DB.Conn, db.Scalar[int64],
		"SELECT seq"+theirs+"phase = 'validating' AND due_at IS NULL ORDER BY seq LIMIT ?", operator, limit)
	if err != nil || len(oldest) == 0 {
		return err
	}
	var ahead int
	err = s.DB.Row(ctx, "SELECT (SELECT COUNT(*)"+theirs+"phase = 'validating' AND due_at >= 0 AND seq < ?) + "+
		"(SELECT COUNT(*)"+theirs+"phase IN ('waiting', 'planning', 'staging', 'sweeping') AND seq < ?)",
		operator, oldest[0], operator, oldest[0]).Scan(&ahead)
	if err != nil || ahead >= limit {
		return err
	}
	resumed := oldest[:min(len(oldest), limit-ahead)]
	defer s.fireMoved()
	return s.DB.Exec(ctx,
		"UPDATE imports {by id} SET due_at = {now} WHERE seq IN ("+db.Numbers(resumed)+") AND phase = 'validating' AND due_at IS NULL")
}
