package report

import (
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/services/exporter/internal/table"
)

// Statement is SQL and its arguments.
type Statement struct {
	SQL  string
	Args []any
}

// column qualifies its name, so that SQLite cannot take a misspelt one for a string.
func column(name string) string { return "r.`" + strings.ReplaceAll(name, "`", "``") + "`" }

// from makes a query a derived table, which only a SELECT can be. The line breaks end a trailing comment.
func from(query string) string { return " FROM (\n" + query + "\n) r" }

func placeholders(n int) string { return "(?" + strings.Repeat(",?", n-1) + ")" }

// Select returns the statement for up to limit rows. It has a column for each of
// the plan's Fields that no lookup fills. types are those that the statement has without them.
func (p *Plan) Select(sqlite bool, types ColumnTypes, limit int) Statement {
	var columns, terms []string
	for _, f := range p.Fields {
		if f.Lookup == "" {
			columns = append(columns, types.At(len(columns)).value(f))
		}
	}
	for _, o := range p.order {
		term := column(o.field.Column)
		if o.descending {
			term += " DESC"
		}
		terms = append(terms, term)
	}
	s := p.matching(sqlite)
	s.SQL = "SELECT " + strings.Join(columns, ", ") + s.SQL
	if terms != nil {
		s.SQL += " ORDER BY " + strings.Join(terms, ", ")
	}
	return Statement{s.SQL + " LIMIT ?", append(s.Args, limit)}
}

// Count returns the statement that counts the matching rows, but no further than limit.
func (p *Plan) Count(sqlite bool, limit int) Statement {
	s := p.matching(sqlite)
	return Statement{"SELECT COUNT(*) FROM (SELECT 1" + s.SQL + " LIMIT ?) counted", append(s.Args, limit)}
}

// HasAtLeast returns the statement that has a row if at least n rows match.
func (p *Plan) HasAtLeast(sqlite bool, n int) Statement {
	s := p.matching(sqlite)
	return Statement{"SELECT 1" + s.SQL + " LIMIT 1 OFFSET ?", append(s.Args, n-1)}
}

// CountAll returns the statement that counts every matching row.
func (p *Plan) CountAll(sqlite bool) Statement {
	s := p.matching(sqlite)
	return Statement{"SELECT COUNT(*)" + s.SQL, s.Args}
}

func (p *Plan) matching(sqlite bool) Statement {
	query := p.Report.Query
	var args []any
	if p.Report.Build != nil {
		query, args = p.Report.Build(p)
	}
	var tests []string
	for _, c := range p.where {
		name := column(c.field.Column)
		// SQLite keeps times as text, in several forms that do not compare as they stand.
		if sqlite && c.field.unit == 0 && c.field.kind == table.DateTime {
			name = "strftime('%Y-%m-%d %H:%M:%f', " + name + ")"
		} else if sqlite && c.field.kind == table.Date && c.values != nil {
			name = "substr(" + name + ", 1, 10)"
		}
		if c.values != nil {
			tests = append(tests, name+" IN "+placeholders(len(c.values)))
		}
		for _, value := range c.values {
			args = append(args, c.field.bind(sqlite, value))
		}
		if !c.first.IsZero() {
			tests = append(tests, name+" >= ?")
			args = append(args, c.field.startOf(c.first))
		}
		// The last day ends where the next begins. None comes after 9999-12-31.
		if next := c.last.AddDate(0, 0, 1); !c.last.IsZero() && next.Year() <= 9999 {
			tests = append(tests, name+" < ?")
			args = append(args, c.field.startOf(next))
		}
	}
	if tests == nil {
		return Statement{from(query), args}
	}
	return Statement{from(query) + " WHERE " + strings.Join(tests, " AND "), args}
}

// startOf returns the first moment of a day in the report's time zone, as the database stores it.
func (f *Field) startOf(day time.Time) any {
	if f.kind == table.Date {
		return day.Format(time.DateOnly)
	}
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, f.zone)
	if start.Day() != day.Day() { // the clocks skipped midnight
		_, start = start.ZoneBounds()
	}
	if f.unit != 0 {
		return start.Unix() * int64(time.Second/f.unit)
	}
	return start.In(f.stored).Format(time.DateTime)
}

// Select returns the statement for the rows that have one of keys: the key, then a column for each of Fills.
func (j *Join) Select(sqlite bool, p *Plan, types ColumnTypes, keys []string) Statement {
	columns := []string{types.At(0).number(j.Key)}
	for _, i := range j.Fills {
		columns = append(columns, types.At(len(columns)).value(p.Fields[i]))
	}
	s := Statement{SQL: "SELECT " + strings.Join(columns, ", ") + from(j.Query)}
	if len(keys) == 0 {
		return Statement{SQL: s.SQL + " LIMIT 0"}
	}
	s.SQL += " WHERE " + column(j.Key) + " IN " + placeholders(len(keys))
	s.Args = slices.Grow(s.Args, len(keys))
	for _, key := range keys {
		s.Args = append(s.Args, j.by.bind(sqlite, key))
	}
	return s
}
