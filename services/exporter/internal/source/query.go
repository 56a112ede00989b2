package source

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/report"
)

// each calls visit for every row of a statement.
func (d *database) each(ctx context.Context, on querier, label string, s report.Statement, visit func(*sql.Rows) error) error {
	return d.query(ctx, on, label, s, func(rows *sql.Rows) error {
		for rows.Next() {
			if err := visit(rows); err != nil {
				return err
			}
		}
		return nil
	})
}

// query gives read a statement's result. label shows in MySQL's process list.
func (d *database) query(ctx context.Context, on querier, label string, s report.Statement, read func(*sql.Rows) error) (err error) {
	tag := "/* sluice " + label + " " + rand.Text()[:10] + " */"
	defer func() {
		if err != nil && ctx.Err() != nil && !d.sqlite {
			d.kill(ctx, tag)
		}
	}()
	query, stop := context.WithCancel(ctx)
	defer stop()
	rows, err := on.QueryContext(query, tag+" "+s.SQL, s.Args...)
	if err != nil {
		return d.explain(ctx, err)
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		stop() // or Close would first read every remaining row
		return err
	}
	return d.explain(ctx, rows.Err())
}

// kill ends a statement that the server would otherwise run until it next writes to the closed connection.
// It finds the statement by its tag: behind a load balancer, a remembered connection id could be another server's.
func (d *database) kill(ctx context.Context, tag string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	conn, err := d.lookups.Conn(ctx)
	if err != nil {
		return
	}
	defer conn.Close()
	running, err := db.Processes(ctx, conn)
	if err != nil {
		return
	}
	for _, p := range running {
		if strings.HasPrefix(p.Statement, tag) {
			_, _ = conn.ExecContext(ctx, fmt.Sprintf("KILL QUERY %d", p.ID)) // it may have just ended
		}
	}
}

// The MySQL errors that are about a statement's text. They quote no data.
var definitionErrors = []uint16{1046, 1052, 1054, 1055, 1060, 1064, 1066, 1109, 1111, 1140, 1146, 1222, 1241, 1248, 1305, 1630}

// hints name what is behind other MySQL errors, whose own text can quote a row or an account.
var hints = map[uint16]string{
	1044: ": its account may not use the database", 1045: ": its user or password is wrong", 1049: ": its database does not exist",
	1142: ": its account may not read a table", 1143: ": its account may not read a column",
	1038: ": a row does not fit sort_buffer_size", 1104: ": it passes max_join_size", 1114: ": a temporary table is full",
	1267: badCharset, 1270: badCharset, 1271: badCharset, 3988: badCharset,
	1969: ": it outlasted max_statement_time", 3024: ": it outlasted max_execution_time",
}

const badCharset = ": a filter's value, or another column, does not fit a column's character set"

// queryError is a statement's failure that no retry can cure.
type queryError struct {
	public *model.Refusal
	// definition is true if the fault is in the report's SQL.
	definition bool
	cause      string
}

func (e *queryError) Error() string { return e.public.Error() }
func (e *queryError) Unwrap() error { return e.public }

// explain makes lasting failures a *model.Refusal.
func (d *database) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	e := &queryError{}
	my, isMySQL := errors.AsType[*mysql.MySQLError](err)
	lite, isSQLite := errors.AsType[*sqlite.Error](err)
	switch {
	case isMySQL && my.Number == 1792: // a write in a read-only transaction; tested first, as db.Cause takes it for a failover
		e.definition = true
		e.cause = "it writes or locks rows, and sources are read-only"
	case db.Cause(err) != "":
		return fmt.Errorf("read the source %s: %w", d.name, err)
	case isMySQL && slices.Contains(definitionErrors, my.Number):
		e.definition = true
		e.cause = fmt.Sprintf("MySQL error %d: %s", my.Number, my.Message)
	case isMySQL:
		e.cause = fmt.Sprintf("MySQL error %d%s", my.Number, hints[my.Number])
	case isSQLite:
		e.definition = true
		e.cause = lite.Error()
	default:
		return fmt.Errorf("read the source %s: %w", d.name, err)
	}
	e.public = failed("query_refused",
		"the source {source} refused the report's query ({cause}); ask whoever keeps the report to correct it",
		"source", d.name, "cause", e.cause)
	return e
}

func failed(code, text string, params ...any) *model.Refusal {
	return model.Refuse(events.CodeInternal, code, text, params...)
}

// Count counts a plan's rows, but no further than limit.
func (s Set) Count(ctx context.Context, label string, p *report.Plan, limit int) (n int, err error) {
	d := s[p.Report.Source]
	conn, err := d.counts.Conn(ctx)
	if err != nil {
		return 0, d.explain(ctx, err)
	}
	defer conn.Close()
	err = d.eachPart(ctx, conn, p, func(on querier, part *report.Plan) (bool, error) {
		some, err := d.count(ctx, on, label, part, limit-n)
		n += some
		return n >= limit, err
	})
	return n, err
}

func (d *database) count(ctx context.Context, on querier, label string, p *report.Plan, limit int) (n int, err error) {
	count := p.Count(d.sqlite, limit)
	// MySQL keeps that count's rows in a temporary table. Once it spills to disk, two plain scans are quicker.
	if limit > 2*events.DefaultMaxRows {
		count = p.CountAll(d.sqlite)
		if !p.IsPart() { // a part is seldom that large
			err := d.each(ctx, on, label, p.HasAtLeast(d.sqlite, limit), func(*sql.Rows) error { n = limit; return nil })
			if n > 0 || err != nil {
				return n, err
			}
		}
	}
	err = d.each(ctx, on, label, count, func(rows *sql.Rows) error { return rows.Scan(&n) })
	return min(n, limit), err
}

// Try runs a report's statements for no rows. bad lists what is wrong with the
// definition, with its location. untried says why a statement could not be judged.
func (s Set) Try(ctx context.Context, r *report.Report) (bad, untried error) {
	try := func(d *database, location string, statement report.Statement) {
		err := d.each(ctx, d.counts, "check", statement, func(*sql.Rows) error { return nil })
		if e, ok := errors.AsType[*queryError](err); ok && e.definition {
			bad = errors.Join(bad, fmt.Errorf("%s: the source %s refuses this query, or lacks a column that a field of %s names (%s)",
				location, d.name, r.Code, e.cause))
		} else if err != nil {
			untried = fmt.Errorf("%s: %w", location, err)
		}
	}
	p := report.FullPlan(r)
	d := s[r.Source]
	try(d, r.Location, p.Select(d.sqlite, nil, 0))
	for _, j := range p.Joins {
		try(s[j.Source], j.Location, j.Select(s[j.Source].sqlite, p, nil, nil))
	}
	return bad, untried
}
