package db

import (
	"context"
	"database/sql"
	"errors"
	"strings"
)

// Conn runs queries, on a pool or in a transaction, in the engine's dialect.
type Conn struct {
	reader, writer runner
	dialect        *strings.Replacer
}

type runner interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// Spell returns a statement with its markers replaced, for running on another pool.
func (c Conn) Spell(q *Statement) (query string, args []any) {
	return c.dialect.Replace(q.Text()), q.Args
}

// Exec runs a statement that writes.
func (c Conn) Exec(ctx context.Context, query string, args ...any) error {
	_, err := c.execResult(ctx, query, args)
	return err
}

func (c Conn) execResult(ctx context.Context, query string, args []any) (sql.Result, error) {
	result, err := c.writer.ExecContext(ctx, c.dialect.Replace(query), args...)
	return result, markTransient(err)
}

// Update returns how many rows the statement matched.
func (c Conn) Update(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := c.execResult(ctx, query, args)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// UpdateOrMovedOn is for a conditional update, and returns ErrMovedOn if it matched no row.
func (c Conn) UpdateOrMovedOn(ctx context.Context, query string, args ...any) error {
	n, err := c.Update(ctx, query, args...)
	if err == nil && n == 0 {
		return ErrMovedOn
	}
	return err
}

// Insert returns the new row's key.
func (c Conn) Insert(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := c.execResult(ctx, query, args)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// Row runs a query for one row.
func (c Conn) Row(ctx context.Context, query string, args ...any) singleRow {
	return singleRow{c.reader.QueryRowContext(ctx, c.dialect.Replace(query), args...)}
}

type singleRow struct{ *sql.Row }

func (r singleRow) Scan(into ...any) error { return markTransient(r.Row.Scan(into...)) }

// Each calls visit for every row. A stream that was cut is an error, never an early end.
func (c Conn) Each(ctx context.Context, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := c.reader.QueryContext(ctx, c.dialect.Replace(query), args...)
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

// List reads every row into a T. fields says where the columns go.
func List[T any](ctx context.Context, c Conn, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var all []T
	var zero, next T
	into := fields(&next)
	err := c.Each(ctx, func(rows *sql.Rows) error {
		next = zero
		err := rows.Scan(into...)
		all = append(all, next)
		return err
	}, query, args...)
	return all, err
}

// One is List for a single row. It returns ErrNotFound if there is none.
func One[T any](ctx context.Context, c Conn, fields func(*T) []any, query string, args ...any) (*T, error) {
	found := new(T)
	err := c.Row(ctx, query, args...).Scan(fields(found)...)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

// Scalar is the fields function of a one-column query.
func Scalar[T any](v *T) []any { return []any{v} }

// Value runs a query for one value, which is the zero value if there is no row.
func Value[T any](ctx context.Context, c Conn, query string, args ...any) (value T, err error) {
	if err = c.Row(ctx, query, args...).Scan(&value); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return value, err
}
