package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/secret"
)

// conn runs queries, on a pool or in a transaction, in the engine's dialect.
type conn struct {
	db interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
	dialect *strings.Replacer
	keys    *secret.Keys
}

func (c conn) exec(ctx context.Context, query string, args ...any) error {
	_, err := c.execResult(ctx, query, args)
	return err
}

func (c conn) execResult(ctx context.Context, query string, args []any) (sql.Result, error) {
	result, err := c.db.ExecContext(ctx, c.dialect.Replace(query), args...)
	return result, markTransient(err)
}

// update returns how many rows the statement matched.
func (c conn) update(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := c.execResult(ctx, query, args)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// insert returns the new row's key.
func (c conn) insert(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := c.execResult(ctx, query, args)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

func (c conn) row(ctx context.Context, query string, args ...any) singleRow {
	return singleRow{c.db.QueryRowContext(ctx, c.dialect.Replace(query), args...)}
}

type singleRow struct{ *sql.Row }

func (r singleRow) Scan(into ...any) error { return markTransient(r.Row.Scan(into...)) }

// each calls visit for every row. A stream that was cut is an error, never an early end.
func (c conn) each(ctx context.Context, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := c.db.QueryContext(ctx, c.dialect.Replace(query), args...)
	if err != nil {
		return markTransient(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return markTransient(rows.Err())
}

// list reads every row into a T. fields says where the columns go.
func list[T any](ctx context.Context, c conn, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var all []T
	var zero, next T
	into := fields(&next)
	err := c.each(ctx, func(rows *sql.Rows) error {
		next = zero
		err := rows.Scan(into...)
		all = append(all, next)
		return err
	}, query, args...)
	return all, err
}

// one is list for a single row. It returns ErrNotFound if there is none.
func one[T any](ctx context.Context, c conn, fields func(*T) []any, query string, args ...any) (*T, error) {
	found := new(T)
	err := c.row(ctx, query, args...).Scan(fields(found)...)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

// scalar is the fields function of a one-column query.
func scalar[T any](v *T) []any { return []any{v} }

// marks repeats a group of placeholders.
func marks(group string, n int) string { return strings.Repeat(group+",", n-1) + group }

// numbers lists ids for an IN clause. No ids match nothing.
func numbers(ids []int64) string {
	if len(ids) == 0 {
		return "NULL"
	}
	text := make([]string, len(ids))
	for i, id := range ids {
		text[i] = strconv.FormatInt(id, 10)
	}
	return strings.Join(text, ",")
}

// digest turns any number of strings into one fixed-length key.
func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// jsonColumn scans JSON text into a value. NULL leaves it alone.
type jsonColumn struct{ into any }

func (j jsonColumn) Scan(src any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(src); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal(text.V, j.into)
}

// jsonText encodes one of this package's own structs, none of which can fail to encode.
func jsonText(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// timeColumn scans Unix milliseconds. NULL is the zero time.
type timeColumn struct{ into *time.Time }

func (t timeColumn) Scan(src any) error {
	var ms sql.NullInt64
	err := ms.Scan(src)
	if ms.Valid {
		*t.into = time.UnixMilli(ms.Int64).UTC()
	}
	return err
}
