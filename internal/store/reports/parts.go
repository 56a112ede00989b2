package reports

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// maxParts bounds the round trips of one export.
const maxParts = 10_000

// A Part returns a query for some of a report's rows.
type Part func() (query string, args []any)

// ItemsParts divides Items by namespace, in order of app and env. A namespace is stored in key order, so its
// part needs no sort. The parts are right only within snapshot. There are none if there would be too many.
func ItemsParts(ctx context.Context, s *store.Store, snapshot *sql.Tx, a store.Audience) ([]Part, error) {
	type marked struct {
		model.Namespace
		watermark int64
	}
	q := db.SQL(`SELECT n.id, n.app, n.env, n.revision, COALESCE(w.revision, 0)
		FROM namespaces n LEFT JOIN watermarks w ON w.id = n.id WHERE n.revision > 0 AND `).Then(a.Namespaces())
	q.Add(" ORDER BY n.app, n.env LIMIT ?", maxParts+1)
	fields := func(m *marked) []any { return append(store.NamespaceFields(&m.Namespace), &m.watermark) }
	namespaces, err := db.List(ctx, s.DB.In(snapshot), fields, q.Text(), q.Args...)
	if err != nil || len(namespaces) > maxParts {
		return nil, err
	}
	parts := make([]Part, len(namespaces))
	for i, ns := range namespaces {
		parts[i] = func() (string, []any) { return s.DB.Spell(itemsOf(ns.Namespace, ns.watermark)) }
	}
	return parts, nil
}

func itemsOf(ns model.Namespace, watermark int64) *db.Statement {
	var key, rows string
	switch ns.Revision {
	case 1:
		key, rows = "v.k", `versions v {by id} ON v.ns = n.id AND v.rev = 1 LEFT JOIN revisions r ON r.ns = n.id AND r.rev = 1`
	case watermark:
		key, rows = "h.k", `heads h ON h.ns = n.id {then} versions v {by id} ON v.ns = h.ns AND v.rev = h.rev AND v.k = h.k
			LEFT JOIN revisions r ON r.ns = v.ns AND r.rev = v.rev`
	default:
		return Items(store.Audience{Readable: store.Everyone.Readable, Apps: []string{ns.App}, Envs: []string{ns.Env}})
	}
	return db.SQL(fmt.Sprintf("SELECT %s AS item_key, %s FROM namespaces n {then} %s WHERE n.id = %d AND NOT v.deleted",
		key, itemsReportColumns, rows, ns.ID))
}
