package db

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Statement is a query being put together, left to right.
type Statement struct {
	text strings.Builder
	Args []any
}

// SQL starts a statement.
func SQL(text string, args ...any) *Statement { return new(Statement).Add(text, args...) }

// Add adds text, with the arguments of its placeholders.
func (q *Statement) Add(text string, args ...any) *Statement {
	q.text.WriteString(text)
	q.Args = append(q.Args, args...)
	return q
}

// AddIf is Add if a condition holds.
func (q *Statement) AddIf(condition bool, text string, args ...any) {
	if condition {
		q.Add(text, args...)
	}
}

// Then adds another statement's text and arguments.
func (q *Statement) Then(next *Statement) *Statement { return q.Add(next.Text(), next.Args...) }

// Text returns the query so far.
func (q *Statement) Text() string { return q.text.String() }

// Marks repeats a group of placeholders.
func Marks(group string, n int) string { return strings.Repeat(group+",", n-1) + group }

// Numbers lists ids for an IN clause. No ids match nothing.
func Numbers(ids []int64) string {
	if len(ids) == 0 {
		return "NULL"
	}
	text := make([]string, len(ids))
	for i, id := range ids {
		text[i] = strconv.FormatInt(id, 10)
	}
	return strings.Join(text, ",")
}

// InsertRows inserts rows into a table's columns, in as few statements as the engines allow. values has the placeholders of one row.
func (c Conn) InsertRows(ctx context.Context, into, values string, rows [][]any) error {
	for some := range slices.Chunk(rows, 500) {
		if err := c.Exec(ctx, "INSERT INTO "+into+" VALUES "+Marks(values, len(some)), slices.Concat(some...)...); err != nil {
			return err
		}
	}
	return nil
}

// Args returns values as the arguments of a query.
func Args[T any](values []T) []any {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return args
}
