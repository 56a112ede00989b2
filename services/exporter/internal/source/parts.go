package source

import (
	"context"
	"database/sql"

	"github.com/sluice/sluice/services/exporter/internal/report"
)

// eachPart calls visit with plans whose rows, one after another, are those of p at one moment. It stops once visit has enough.
func (d *database) eachPart(ctx context.Context, conn *sql.Conn, p *report.Plan,
	visit func(querier, *report.Plan) (enough bool, err error),
) error {
	if !p.Divisible() {
		_, err := visit(conn, p)
		return err
	}
	snapshot, err := conn.BeginTx(ctx, nil) // the session is read-only and repeatable
	if err != nil {
		return d.explain(ctx, err)
	}
	defer func() { _ = snapshot.Rollback() }()
	parts, err := p.Report.Divide(ctx, snapshot, p)
	if err != nil {
		return d.explain(ctx, err)
	}
	if len(parts) == 0 {
		_, err := visit(snapshot, p)
		return err
	}
	for _, part := range parts {
		if enough, err := visit(snapshot, p.Over(part)); enough || err != nil {
			return err
		}
	}
	return nil
}
