package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/sluice/sluice/internal/model"
)

// maxParts bounds the round trips of one export.
const maxParts = 10_000

// A Part returns a query for some of a report's rows.
type Part func() (query string, args []any)

// ItemsParts divides ItemsQuery by namespace, in order of app and env. A namespace is stored in key order, so its
// part needs no sort. The parts are right only within snapshot. There are none if there would be too many.
func (s *Store) ItemsParts(ctx context.Context, snapshot *sql.Tx, a Audience) ([]Part, error) {
	type marked struct {
		model.Namespace
		watermark int64
	}
	q := new(statement).add(`SELECT n.id, n.app, n.env, n.revision, COALESCE(w.revision, 0)
		FROM namespaces n LEFT JOIN watermarks w ON w.id = n.id WHERE n.revision > 0 AND `).chosen(a)
	q.add(" ORDER BY n.app, n.env LIMIT ?", maxParts+1)
	fields := func(m *marked) []any { return append(namespaceFields(&m.Namespace), &m.watermark) }
	namespaces, err := list(ctx, conn{db: snapshot, dialect: s.dialect}, fields, q.text.String(), q.args...)
	if err != nil || len(namespaces) > maxParts {
		return nil, err
	}
	parts := make([]Part, len(namespaces))
	for i, ns := range namespaces {
		parts[i] = func() (string, []any) { return s.itemsOf(ns.Namespace, ns.watermark) }
	}
	return parts, nil
}

func (s *Store) itemsOf(ns model.Namespace, watermark int64) (query string, args []any) {
	var key, rows string
	switch ns.Revision {
	case 1:
		key, rows = "v.k", `versions v {by id} ON v.ns = n.id AND v.rev = 1 LEFT JOIN revisions r ON r.ns = n.id AND r.rev = 1`
	case watermark:
		key, rows = "h.k", `heads h ON h.ns = n.id {then} versions v {by id} ON v.ns = h.ns AND v.rev = h.rev AND v.k = h.k
			LEFT JOIN revisions r ON r.ns = v.ns AND r.rev = v.rev`
	default:
		return s.ItemsQuery(Audience{Readable: Everyone.Readable, Apps: []string{ns.App}, Envs: []string{ns.Env}})
	}
	return s.dialect.Replace(fmt.Sprintf("SELECT %s AS item_key, %s FROM namespaces n {then} %s WHERE n.id = %d AND NOT v.deleted",
		key, itemsReportColumns, rows, ns.ID)), nil
}
