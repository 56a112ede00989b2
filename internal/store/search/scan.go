package search

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// No index helps to find a text inside a value, so the database scans the versions where they lie, and sends only the
// candidates. Scans start narrow, so that a common text fills a page at once, and widen while they find little.
const (
	FirstScanWidth = 8 // namespaces
	maxScanWidth   = 256
	scansAtOnce    = 2
	FirstScanRows  = 256
	maxScanRows    = 8192
)

var errPageFull = errors.New("the page is full")

// candidate is a live item that a search may pick.
type candidate struct {
	in   model.Namespace
	item model.PublishedItem
}

// scanSideBySide returns the first candidates of some namespaces, in order. more is true if there may be others.
func (r *searcher) scanSideBySide(ctx context.Context, namespaces []model.Namespace) (first []candidate, more bool, err error) {
	parts := slices.Collect(slices.Chunk(namespaces, (len(namespaces)+scansAtOnce-1)/scansAtOnce))
	found, cut := make([][]candidate, len(parts)), make([]bool, len(parts))
	var scans errgroup.Group
	for i, part := range parts {
		q := r.scanQuery(part)
		scans.Go(func() (err error) {
			found[i], cut[i], err = r.scan(ctx, q)
			return err
		})
	}
	if err := scans.Wait(); err != nil {
		return nil, false, err
	}
	for i := range parts {
		first = append(first, found[i]...)
		if cut[i] {
			return first, true, nil
		}
	}
	return first, false, nil
}

func (r *searcher) scan(ctx context.Context, q *db.Statement) (found []candidate, cut bool, err error) {
	var next candidate
	into, bytes := append(store.NamespaceFields(&next.in), r.PublishedFields(&next.item)...), 0
	err = r.DB.Each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		found = append(found, next)
		bytes += len(next.item.Value) + len(next.item.Description)
		if len(found) == r.rows || bytes > store.PageBytes {
			return errPageFull
		}
		return nil
	}, q.Text(), q.Args...)
	if errors.Is(err, errPageFull) {
		return found, true, nil
	}
	return found, false, err
}

// scanQuery reads the counters and the versions in one statement, so that neither a publish nor retention comes between.
// It does not go through the heads, since a lookup for each key costs several times as much as a scan.
func (r *searcher) scanQuery(namespaces []model.Namespace) *db.Statement {
	var all, revealed []int64
	for _, ns := range namespaces {
		all = append(all, ns.ID)
		if r.Viewer.Reveals(ns.Name) {
			revealed = append(revealed, ns.ID)
		}
	}
	q := db.SQL("SELECT m.ns, m.app, m.env, m.revision, " + store.PublishedColumns + ` FROM (
		SELECT c.ns, n.app, n.env, n.revision, c.rev, c.k FROM namespaces n {then} versions c {by id} ON c.ns = n.id
		WHERE n.id IN (` + db.Numbers(all) + ") AND (")
	// A hidden value is not even compared, so the time that a search takes says nothing about it.
	q.Then(r.DB.Contains("c.k", r.Text))
	q.Add(" OR CASE WHEN c.secret THEN c.ns IN (" + db.Numbers(revealed) + ") WHEN c.sealed THEN TRUE ELSE ")
	q.Then(r.DB.Contains("c.value", r.Text)).Add(" END) AND c.rev <= n.revision AND NOT c.deleted")
	// Only a version that has passed those tests is looked up in its key's history.
	q.Add(` AND (c.rev = n.revision OR NOT EXISTS (
			SELECT 1 FROM versions w {by key} WHERE w.ns = c.ns AND w.k = c.k AND w.rev > c.rev AND w.rev <= n.revision))
		ORDER BY n.app, n.env, c.k LIMIT ?) m`, r.rows)
	return q.Add(" {then} versions v {by id} ON v.ns = m.ns AND v.rev = m.rev AND v.k = m.k" + store.JoinRevision +
		"ORDER BY m.app, m.env, m.k")
}
