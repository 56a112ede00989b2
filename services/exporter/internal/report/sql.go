package report

import (
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/store/db"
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
	if p.part != nil {
		query, args = p.part()
	} else if p.Report.Build != nil {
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
			test, values := c.oneOf(sqlite, name)
			tests, args = append(tests, test), append(args, values...)
		}
		for _, b := range c.bounds {
			test, arg := b.test(sqlite, name)
			tests, args = append(tests, test), append(args, arg)
		}
		if c.contained != "" {
			test, arg := db.ContainsTest(sqlite, name, c.contained)
			tests, args = append(tests, test), append(args, arg)
		}
	}
	if tests == nil {
		return Statement{from(query), args}
	}
	return Statement{from(query) + " WHERE " + strings.Join(tests, " AND "), args}
}

// oneOf tests that a column has one of the condition's values.
func (c condition) oneOf(sqlite bool, column string) (test string, args []any) {
	if !c.patterns {
		for _, value := range c.values {
			args = append(args, c.field.bind(sqlite, value))
		}
		return column + " IN (" + db.Marks("?", len(args)) + ")", args
	}
	var tests []string
	for _, value := range c.values {
		tests, args = append(tests, column+" LIKE ? ESCAPE '!'"), append(args, db.LikePattern(value))
	}
	return "(" + strings.Join(tests, " OR ") + ")", args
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
	return f.instant(start)
}

// instant returns a time as the database stores it, rounded up to what it can tell apart.
func (f *Field) instant(at time.Time) any {
	step := max(f.unit, time.Millisecond)
	at = at.Add(step - 1).Truncate(step)
	switch {
	case f.unit != 0:
		return at.UnixMilli() / int64(f.unit/time.Millisecond)
	case at.Nanosecond() == 0:
		return at.In(f.stored).Format(time.DateTime)
	}
	return at.In(f.stored).Format(time.DateTime + ".000")
}

// test casts a number, which MySQL would otherwise compare as a double, and SQLite perhaps as text.
func (b bound) test(sqlite bool, column string) (test string, arg any) {
	n, isNumber := b.value.(number)
	switch {
	case !isNumber:
		return column + " " + b.operator + " ?", b.value
	case sqlite:
		return "CAST(" + column + " AS NUMERIC) " + b.operator + " CAST(? AS NUMERIC)", string(n)
	}
	return column + " " + b.operator + " CAST(? AS DECIMAL(65, 30))", string(n)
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
	s.SQL += " WHERE " + column(j.Key) + " IN (" + db.Marks("?", len(keys)) + ")"
	s.Args = slices.Grow(s.Args, len(keys))
	for _, key := range keys {
		s.Args = append(s.Args, j.by.bind(sqlite, key))
	}
	return s
}
