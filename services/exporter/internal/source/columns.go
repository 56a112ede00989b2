package source

import (
	"context"
	"database/sql"

	"github.com/sluice/sluice/services/exporter/internal/report"
)

// querier is a pool, or one of its connections.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// columnTypes asks MySQL for the types of a statement's columns. The statement should have no rows.
// They are asked for anew by each export, because a table may change while the exporter runs.
func (d *database) columnTypes(ctx context.Context, on querier, label string, s report.Statement) (types report.ColumnTypes, err error) {
	if d.sqlite {
		return nil, nil
	}
	err = d.query(ctx, on, label, s, func(rows *sql.Rows) error {
		columns, err := rows.ColumnTypes()
		for _, c := range columns {
			types = append(types, report.ColumnType(c.DatabaseTypeName()))
		}
		return d.explain(ctx, err)
	})
	return types, err
}
