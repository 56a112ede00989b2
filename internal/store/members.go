package store

import (
	"context"
	"strconv"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// Members returns all of an import's namespaces, in name order.
func (s *Store) Members(ctx context.Context, imp *model.Import) ([]model.Member, error) {
	return membersOf(ctx, s.DB.Conn, imp, "ORDER BY n.app, n.env")
}

func memberFields(m *model.Member) []any {
	return append(NamespaceFields(&m.Namespace), &m.Named, &m.Published)
}

func membersOf(ctx context.Context, c db.Conn, imp *model.Import, tail string) ([]model.Member, error) {
	return db.List(ctx, c, memberFields,
		`SELECT n.id, n.app, n.env, m.base, m.named, r.rev IS NOT NULL
		FROM import_namespaces m {then} namespaces n ON n.id = m.ns
		LEFT JOIN revisions r ON r.ns = m.ns AND r.rev = m.base + 1 AND r.import_id = ?
		WHERE m.import_seq = ? `+tail, imp.ID, imp.Seq)
}

// firstMembers returns the first of the namespaces that meet a condition, and how many do.
func firstMembers(ctx context.Context, c db.Conn, imp *model.Import, condition string) (first []model.Member, count int, err error) {
	first, err = membersOf(ctx, c, imp, "AND "+condition+" ORDER BY n.app, n.env LIMIT "+strconv.Itoa(events.Shown))
	if err != nil || len(first) < events.Shown {
		return first, len(first), err
	}
	err = c.Row(ctx, "SELECT COUNT(*) FROM import_namespaces m WHERE import_seq = ? AND "+condition, imp.Seq).Scan(&count)
	return first, count, err
}

// NewNamespaces returns the first of the namespaces that an import has created, or would if it were published, and how many there are.
func (s *Store) NewNamespaces(ctx context.Context, imp *model.Import) (first []model.Member, count int, err error) {
	switch {
	case imp.SetAside():
		return firstMembers(ctx, s.DB.Conn, imp, "m.named AND m.base = 0")
	case imp.Status.Settled() && imp.Counts.Added > 0:
		return firstMembers(ctx, s.DB.Conn, imp, `m.named AND m.base = 0 AND EXISTS (
			SELECT 1 FROM revisions f JOIN imports i ON i.id = f.import_id WHERE f.ns = m.ns AND f.rev = 1 AND i.seq = m.import_seq)`)
	}
	return nil, 0, nil
}

// Standing reads where an import stands.
func (s *Store) Standing(ctx context.Context, imp *model.Import) (model.Standing, error) {
	return standingOf(ctx, s.DB.Conn, imp)
}

func standingOf(ctx context.Context, c db.Conn, imp *model.Import) (standing model.Standing, err error) {
	if standing.Named, standing.NamedCount, err = firstMembers(ctx, c, imp, "m.named"); err != nil {
		return standing, err
	}
	switch imp.Phase {
	case events.PhaseWaiting:
		const query = "SELECT COALESCE((SELECT b.id FROM imports b WHERE b.seq = " + blocker + "), '') FROM imports i WHERE i.seq = ?"
		err = c.Row(ctx, query, imp.Seq).Scan(&standing.BlockedBy)
	case events.PhaseStaging, events.PhaseSweeping:
		err = c.Row(ctx, "SELECT COUNT(*) FROM ledger WHERE import_seq = ?", imp.Seq).Scan(&standing.Accounted)
	}
	return standing, err
}
