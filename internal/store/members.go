package store

import (
	"context"
	"strconv"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Member is one of an import's namespaces, at the revision that the import builds on.
type Member struct {
	model.Namespace
	// Named is false for a namespace that rows only depend on.
	Named bool
	// Published is true if the import wrote the next revision.
	Published bool
}

// Members returns all of an import's namespaces, in name order.
func (s *Store) Members(ctx context.Context, imp *Import) ([]Member, error) {
	return s.members(ctx, imp, "ORDER BY n.app, n.env")
}

func (c conn) members(ctx context.Context, imp *Import, tail string) ([]Member, error) {
	return list(ctx, c, func(m *Member) []any { return append(namespaceFields(&m.Namespace), &m.Named, &m.Published) },
		`SELECT n.id, n.app, n.env, m.base, m.named, r.rev IS NOT NULL
		FROM import_namespaces m {then} namespaces n ON n.id = m.ns
		LEFT JOIN revisions r ON r.ns = m.ns AND r.rev = m.base + 1 AND r.import_id = ?
		WHERE m.import_seq = ? `+tail, imp.ID, imp.Seq)
}

// firstMembers returns the first of the namespaces that meet a condition, and how many do.
func (c conn) firstMembers(ctx context.Context, imp *Import, condition string) (first []Member, count int, err error) {
	first, err = c.members(ctx, imp, "AND "+condition+" ORDER BY n.app, n.env LIMIT "+strconv.Itoa(events.Shown))
	if err != nil || len(first) < events.Shown {
		return first, len(first), err
	}
	err = c.row(ctx, "SELECT COUNT(*) FROM import_namespaces m WHERE import_seq = ? AND "+condition, imp.Seq).Scan(&count)
	return first, count, err
}

// NewNamespaces returns the first of the namespaces that an import has created, or would if it were published, and how many there are.
func (s *Store) NewNamespaces(ctx context.Context, imp *Import) (first []Member, count int, err error) {
	switch {
	case imp.Undecided():
		return s.firstMembers(ctx, imp, "m.named AND m.base = 0")
	case imp.Status.Settled() && imp.Counts.Added > 0:
		return s.firstMembers(ctx, imp, `m.named AND m.base = 0 AND EXISTS (
			SELECT 1 FROM revisions f JOIN imports i ON i.id = f.import_id WHERE f.ns = m.ns AND f.rev = 1 AND i.seq = m.import_seq)`)
	}
	return nil, 0, nil
}

// Standing is where an import stands, beyond its own record.
type Standing struct {
	// Named are the first of the namespaces that its rows name.
	Named []Member
	// NamedCount is how many there are in all.
	NamedCount int
	// BlockedBy is the id of the import that it waits for, if any.
	BlockedBy string
	// Accounted counts its batches in the ledger, while it is staged or swept.
	Accounted int
}

// Standing reads where an import stands.
func (s *Store) Standing(ctx context.Context, imp *Import) (Standing, error) {
	return s.standing(ctx, imp)
}

func (c conn) standing(ctx context.Context, imp *Import) (standing Standing, err error) {
	if standing.Named, standing.NamedCount, err = c.firstMembers(ctx, imp, "m.named"); err != nil {
		return standing, err
	}
	switch imp.Phase {
	case events.PhaseWaiting:
		const query = "SELECT COALESCE((SELECT b.id FROM imports b WHERE b.seq = " + blocker + "), '') FROM imports i WHERE i.seq = ?"
		err = c.row(ctx, query, imp.Seq).Scan(&standing.BlockedBy)
	case events.PhaseStaging, events.PhaseSweeping:
		err = c.row(ctx, "SELECT COUNT(*) FROM ledger WHERE import_seq = ?", imp.Seq).Scan(&standing.Accounted)
	}
	return standing, err
}
