package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// maxTail is the most revisions above the watermark that a read merges with the heads.
const maxTail = 64

// finder builds the queries that find each key's newest version at or below a revision, tombstones included.
type finder struct {
	ns model.Namespace
	// byHeads is false if the namespace's history must be read, because its heads are missing or far behind.
	byHeads bool
	// tail has the revisions above the watermark. The watermark only rises, so a finder stays right.
	tail []int64
}

func (s *Store) newFinder(ctx context.Context, ns model.Namespace) (finder, error) {
	if ns.Revision <= 1 {
		return finder{ns: ns}, nil
	}
	// No row means no heads, and a lone 0 means no tail.
	tail, err := db.List(ctx, s.DB.Conn, db.Scalar[int64], `SELECT COALESCE(r.rev, 0) FROM watermarks w
		LEFT JOIN revisions r ON r.ns = w.id AND r.rev > w.revision AND r.rev <= ?
		WHERE w.id = ? AND w.revision > 0 LIMIT ?`, ns.Revision, ns.ID, maxTail+1)
	byHeads := len(tail) > 0 && len(tail) <= maxTail
	return finder{ns, byHeads, slices.DeleteFunc(tail, func(revision int64) bool { return revision == 0 })}, err
}

// after selects columns of the newest versions v of the first keys after one, with their revisions r, in key order.
func (f finder) after(columns, key string, limit int) *db.Statement {
	return f.query(columns, "m.k > ?", []any{key}, limit)
}

// of is like after, for the given keys.
func (f finder) of(columns string, keys []string) *db.Statement {
	return f.query(columns, "m.k IN ("+db.Marks("?", len(keys))+")", db.Args(keys), len(keys))
}

func (f finder) query(columns, keys string, args []any, limit int) *db.Statement {
	chosen := fmt.Sprintf(" WHERE m.ns = %d AND %s", f.ns.ID, keys)
	first := fmt.Sprintf(" ORDER BY m.ns, m.k LIMIT %d", limit)
	q := db.SQL("SELECT " + columns + " FROM ")
	switch {
	case !f.byHeads:
		// On both engines this shape is several times faster than a correlated subquery.
		q.Add("(SELECT ns, k, MAX(rev) rev FROM versions m {by key}"+chosen, args...)
		q.Add(" AND +rev <= ? GROUP BY m.ns, m.k"+first+") m", f.ns.Revision)
	case len(f.tail) == 0:
		return q.Add(f.heads()+JoinRevision+chosen+first, args...)
	default:
		// A revision is stored in key order, so each gives its first keys without being read to its end.
		q.Add("(SELECT ns, k, MAX(rev) rev FROM (SELECT * FROM (SELECT v.ns, v.k, v.rev FROM "+f.heads()+chosen+first+") h", args...)
		for _, revision := range f.tail {
			q.Add(" UNION ALL SELECT * FROM (SELECT ns, k, rev FROM versions m {by id}"+chosen, args...)
			q.Add(" AND m.rev = ? ORDER BY m.ns, m.rev, m.k LIMIT ?) t", revision, limit)
		}
		q.Add(") m GROUP BY m.ns, m.k" + first + ") m")
	}
	return q.Add(" {then} versions v {by id} ON v.ns = m.ns AND v.rev = m.rev AND v.k = m.k" + JoinRevision + "ORDER BY m.k")
}

// heads joins the heads m to their versions v. Only a key that has changed since the revision has its history
// read. A head whose version retention has removed joins nothing, and its key is gone or is in the tail.
func (f finder) heads() string {
	return fmt.Sprintf(`heads m {then} versions v {by id} ON v.ns = m.ns AND v.k = m.k AND v.rev =
		CASE WHEN m.rev <= %[1]d THEN m.rev ELSE (SELECT c.rev FROM versions c {by key} WHERE c.ns = m.ns AND c.k = m.k
		AND c.rev <= %[1]d ORDER BY c.ns DESC, c.k DESC, c.rev DESC LIMIT 1) END`, f.ns.Revision)
}
