package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// PageBytes bounds a page too. A value may have 128 KiB, so a count of rows does not bound what a read holds.
const (
	PageBytes     = 2 << 20
	firstPageRows = 200
	maxPageRows   = 2000
)

var errPageFull = errors.New("the page is full")

// pager reads items a page at a time. It holds little more than PageBytes, and asks
// for fewer rows once they turn out to be large. It holds no connection between pages.
type pager struct {
	db.Conn
	// rows is how many to ask for next.
	rows int
}

func (s *Store) newPager() *pager { return &pager{s.DB.Conn, firstPageRows} }

// read runs a query for at most p.rows items. cut is true if it stopped before the last of them.
func (p *pager) read(ctx context.Context, fields func(*model.PublishedItem) []any, query string, args ...any) (
	page []model.PublishedItem, cut bool, err error,
) {
	var next model.PublishedItem
	into, bytes := fields(&next), 0
	err = p.Each(ctx, func(rows *sql.Rows) error {
		if bytes > PageBytes {
			return errPageFull
		}
		err := rows.Scan(into...)
		page = append(page, next)
		bytes += len(next.Key) + len(next.Value) + len(next.Description)
		return err
	}, query, args...)
	// Aim at half a full page, so that few are cut.
	p.rows = min(max(len(page), 1)*(PageBytes/2)/max(bytes, 1)+1, maxPageRows)
	if errors.Is(err, errPageFull) {
		return page, true, nil
	}
	return page, false, err
}

// inKeyOrder visits the items of a query until visit returns false.
func (s *Store) inKeyOrder(
	ctx context.Context, fields func(*model.PublishedItem) []any, query func(after string, limit int) *db.Statement, after string,
	visit func(*model.PublishedItem) bool,
) error {
	for p := s.newPager(); ; {
		asked := p.rows
		q := query(after, asked)
		page, cut, err := p.read(ctx, fields, q.Text(), q.Args...)
		if err != nil {
			return err
		}
		for i := range page {
			if !visit(&page[i]) {
				return nil
			}
		}
		if !cut && len(page) < asked {
			return nil
		}
		after = page[len(page)-1].Key
	}
}
