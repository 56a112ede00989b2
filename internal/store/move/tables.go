package move

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// One statement, which is a transaction of its own, holds about this much.
const (
	rowsAtOnce  = 1000
	bytesAtOnce = 1 << 20
)

// table is one that is copied, as the folder has it.
type table struct {
	name    string
	columns []string
	// order is by the primary key, which both engines compare byte by byte.
	order string
	rows  int
}

// Tables are those of a folder.
type Tables []table

// TablesOf reads a folder's columns, and counts its rows.
func TablesOf(ctx context.Context, from *store.Store) (all Tables, err error) {
	for _, name := range copiedTables() {
		t := table{name: name}
		const columns = "SELECT '`' || name || '`' FROM pragma_table_info(?) "
		if t.columns, err = db.List(ctx, from.DB.Conn, db.Scalar[string], columns+"ORDER BY cid", name); err != nil {
			return nil, err
		}
		key, err := db.List(ctx, from.DB.Conn, db.Scalar[string], columns+"WHERE pk > 0 ORDER BY pk", name)
		if err != nil {
			return nil, err
		}
		t.order = " ORDER BY " + strings.Join(key, ", ")
		if t.rows, err = t.count(ctx, from); err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	return all, nil
}

// Rows counts those of every table.
func (all Tables) Rows() (rows int) {
	for _, t := range all {
		rows += t.rows
	}
	return rows
}

// from leaves out the audit records that the target had before.
func (t table) from() string {
	if t.name == "audit" {
		return " FROM audit WHERE id > 0"
	}
	return " FROM " + t.name
}

func (t table) count(ctx context.Context, s *store.Store) (int, error) {
	return db.Value[int](ctx, s.DB.Conn, "SELECT COUNT(*)"+t.from())
}

// each visits the rows in order, after skipping some. A row lasts until visit returns.
func (t table) each(ctx context.Context, s *store.Store, skip int, visit func([]sql.NullString) error) error {
	row, into := make([]sql.NullString, len(t.columns)), make([]any, len(t.columns))
	for i := range row {
		into[i] = &row[i]
	}
	return s.DB.Each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		return visit(row)
	}, "SELECT "+strings.Join(t.columns, ", ")+t.from()+t.order+" LIMIT ? OFFSET ?", math.MaxInt64, skip)
}

// Copy adds the rows that the target lacks, and tells advance how many more it has. They go in order, so a count says where to resume.
func (all Tables) Copy(ctx context.Context, from, to *store.Store, advance func(rows int)) error {
	for _, t := range all {
		if err := t.copy(ctx, from, to, advance); err != nil {
			return fmt.Errorf("copy the table %s: %w", t.name, err)
		}
	}
	return nil
}

func (t table) copy(ctx context.Context, from, to *store.Store, advance func(rows int)) error {
	copied, err := t.count(ctx, to)
	if err != nil {
		return err
	}
	advance(copied)
	var values []any
	rows, size := 0, 0
	flush := func() error {
		marks := db.Marks("("+db.Marks("?", len(t.columns))+")", rows)
		err := to.DB.Exec(ctx, "INSERT INTO "+t.name+" ("+strings.Join(t.columns, ", ")+") VALUES "+marks, values...)
		advance(rows)
		values, rows, size = values[:0], 0, 0
		return err
	}
	err = t.each(ctx, from, copied, func(row []sql.NullString) error {
		for _, cell := range row {
			values, size = append(values, cell), size+len(cell.String)
		}
		if rows++; rows < rowsAtOnce && size < bytesAtOnce {
			return nil
		}
		return flush()
	})
	if err != nil || rows == 0 {
		return err
	}
	return flush()
}

// Check reads both sides again, and fails unless every cell is the same.
func (all Tables) Check(ctx context.Context, from, to *store.Store, advance func(rows int)) error {
	for _, t := range all {
		var digests [2][]byte
		readers, ctx := errgroup.WithContext(ctx)
		for i, side := range []*store.Store{from, to} {
			readers.Go(func() (err error) {
				digests[i], err = t.digest(ctx, side)
				return err
			})
		}
		if err := readers.Wait(); err != nil {
			return fmt.Errorf("check the table %s: %w", t.name, err)
		}
		if !bytes.Equal(digests[0], digests[1]) {
			return fmt.Errorf("the copy of the table %s differs from the folder's, so something else has written to the target; "+
				"start again with an empty database", t.name)
		}
		advance(t.rows)
	}
	return nil
}

func (t table) digest(ctx context.Context, s *store.Store) ([]byte, error) {
	hash := sha256.New()
	var framed []byte
	err := t.each(ctx, s, 0, func(row []sql.NullString) error {
		framed = framed[:0]
		for _, cell := range row {
			length := int64(len(cell.String))
			if !cell.Valid {
				length = -1
			}
			framed = append(binary.AppendVarint(framed, length), cell.String...)
		}
		_, err := hash.Write(framed)
		return err
	})
	return hash.Sum(nil), err
}
