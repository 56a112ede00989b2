// Package reports has the queries of the built-in reports. The exporter runs each on connections of its
// own, as one statement or in one transaction, so that counters and rows come from one snapshot.
package reports

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// itemsReportColumns are those of Items beside item_key, from a namespace n, a version v and its revision r.
const itemsReportColumns = `n.app, n.env, v.value, v.sealed * v.ns AS value_sealed_in,
	v.description, v.hot_reload, v.secret, v.rev AS version, r.operator, r.import_id, r.created_at`

// Items selects the published items. Values are as stored: neither masked nor opened.
func Items(a store.Audience) *db.Statement {
	// Each key comes from its head, or from a revision above the watermark, as in the view config_item.
	const isNewest = `p.rev = (SELECT c.rev FROM versions c {by key}
		WHERE c.ns = p.ns AND c.k = p.k AND c.rev <= n.revision ORDER BY c.ns DESC, c.k DESC, c.rev DESC LIMIT 1)`
	q := db.SQL("SELECT v.k AS item_key, " + itemsReportColumns + " FROM (")
	q.Add(`SELECT p.ns, p.k, p.rev FROM namespaces n {then} watermarks w ON w.id = n.id
		{then} heads p ON p.ns = n.id AND p.rev <= w.revision
		WHERE (w.revision = n.revision OR ` + isNewest + `) AND `).Then(a.Namespaces())
	q.Add(` UNION ALL SELECT p.ns, p.k, p.rev FROM namespaces n LEFT JOIN watermarks w ON w.id = n.id
		{then} revisions r ON r.ns = n.id AND r.rev > COALESCE(w.revision, 0) AND r.rev <= n.revision
		{then} versions p {by id} ON p.ns = r.ns AND p.rev = r.rev
		WHERE n.revision > COALESCE(w.revision, 0) AND (p.rev = n.revision OR ` + isNewest + `) AND `).Then(a.Namespaces())
	return q.Add(`) m
		{then} versions v {by id} ON v.ns = m.ns AND v.rev = m.rev AND v.k = m.k
		{then} namespaces n ON n.id = m.ns
		LEFT JOIN revisions r ON r.ns = v.ns AND r.rev = v.rev
		WHERE NOT v.deleted`)
}

const approversList = "REPLACE(ic.approvers, '\n', ', ') AS approvers, ic.emergency"

// Changes selects each published version with the one before it. Versions at or
// below the floor are left out, because what they replaced may be gone. Values are as stored, with
// what decides whether they are secret.
func Changes(a store.Audience) *db.Statement {
	// Unless the order names the whole index, MySQL sorts the key's history for each row.
	const secretNow = `(SELECT c.secret FROM versions c {by key}
		WHERE c.ns = v.ns AND c.k = v.k AND c.rev <= n.revision ORDER BY c.ns DESC, c.k DESC, c.rev DESC LIMIT 1)`
	return db.SQL(`SELECT n.app, n.env, v.k AS item_key, v.rev AS version, r.operator, r.import_id, r.created_at,
		CASE WHEN v.deleted THEN 'deleted' WHEN o.deleted = 0 THEN 'updated' ELSE 'added' END AS outcome,
		CASE WHEN o.deleted = 0 THEN o.value END AS old_value, CASE WHEN NOT v.deleted THEN v.value END AS new_value,
		COALESCE(o.sealed, 0) * v.ns AS old_value_sealed_in, v.sealed * v.ns AS new_value_sealed_in,
		COALESCE(o.secret AND NOT o.deleted, 0) AS old_secret, v.secret AS new_secret, ` + secretNow + ` AS secret_now,
		'' AS secret_change,
		COALESCE(ic.author, r.operator) AS author, ` + approversList + `, ic.reason, i.kind
		FROM namespaces n
		{then} revisions r ON r.ns = n.id AND r.rev > n.floor_revision AND r.rev <= n.revision
		LEFT JOIN imports i ON i.id = r.import_id
		{then} versions v {by id} ON v.ns = r.ns AND v.rev = r.rev
		LEFT JOIN import_credits ic ON ic.import_id = r.import_id
		LEFT JOIN versions o {by id} ON o.ns = v.ns AND o.rev = v.replaces AND o.k = v.k
		WHERE `).Then(a.Namespaces())
}

// Imports selects the imports that the audience may see.
func Imports(a store.Audience) *db.Statement {
	q := db.SQL("SELECT i.seq, i.id, i.kind, i.status, i.operator, i.created_at, i.finished_at, " +
		importText("spec", "fileName") + " AS fileName, " + importText("result", "errorMessage") + " AS errorMessage")
	for _, count := range []string{"total", "added", "updated", "deleted", "unchanged", "skipped", "notApplied", "failed", "pruned"} {
		q.Add(", " + importText("result", "counts."+count) + " + 0 AS " + count)
	}
	// An import has credits only once it has settled.
	q.Add(", " + store.ImportAuthor + " AS author, " + approversList)
	q.Add(", " + importText("spec", "options.reason") + " AS reason")
	return q.Add(" FROM imports i LEFT JOIN import_credits ic ON ic.import_id = i.id WHERE ").Then(a.Imports())
}

// NeededToSee returns the namespaces that an operator must be able to read to see some imports. As in
// tasks.Needs, the zero Name stands for all of them.
func NeededToSee(ctx context.Context, s *store.Store, operator string, seqs []int64) ([]model.Name, error) {
	return db.List(ctx, s.DB.Conn, func(n *model.Name) []any { return []any{&n.App, &n.Env} },
		"SELECT n.app, n.env FROM import_namespaces m {then} namespaces n ON n.id = m.ns"+
			" WHERE m.named AND m.import_seq IN ("+db.Numbers(seqs)+")"+
			" UNION SELECT '', '' FROM imports i WHERE i.seq IN ("+db.Numbers(seqs)+")"+
			" AND NOT "+store.ImportOpenTo, operator)
}

// importText selects a path in a JSON column of the import i.
func importText(column, path string) string {
	return "{unquote}(JSON_EXTRACT(i." + column + ", '$." + path + "'))"
}
