package report

import (
	"context"
	"database/sql"
	"slices"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/store/reports"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// Registry is every report, and the sources that they read.
type Registry struct {
	Sources map[string]*Source
	Reports []*Report
}

// Report returns a report by its code, or nil.
func (r *Registry) Report(code string) *Report {
	return find(r.Reports, func(r *Report) bool { return r.Code == code })
}

// Source is a database. Once it is loaded, exactly one of MySQLDSN and SQLite is set.
type Source struct {
	MySQLDSN string `yaml:"mysqlDsn"`
	// MySQLDSNEnv names a variable that, if it is set, replaces MySQLDSN and SQLite.
	MySQLDSNEnv string `yaml:"mysqlDsnEnv"`
	SQLite      string `yaml:"sqlite"`
	// Connections bounds the exports that read at once in one process. Zero leaves it to the service.
	Connections int `yaml:"connections"`

	Location string `yaml:"-"`
}

// Report is a query and what may be done with its columns.
type Report struct {
	Code        string `yaml:"code"`
	Title       string `yaml:"title"`
	TitleZh     string `yaml:"titleZh"`
	Description string `yaml:"description"`
	Source      string `yaml:"source"`
	TimeZone    string `yaml:"timeZone"`
	Query       string `yaml:"query"`
	// OrderBy is the order without a sort, and among equals with one: "field" or "field:desc".
	OrderBy []string  `yaml:"orderBy"`
	Fields  []*Field  `yaml:"fields"`
	Filters []*Filter `yaml:"filters"`
	Lookups []*Lookup `yaml:"lookups"`

	// Build stands in for Query in a built-in report. It limits the rows to the
	// caller's namespaces, so such a report needs Grant on those, not an export grant.
	Build func(*Plan) (query string, args []any) `yaml:"-"`
	Grant auth.Action                            `yaml:"-"`
	// Divide, unless it is nil, cuts Build's rows by app and env into parts that follow one another in the report's
	// own order, and are right within snapshot. It may return none.
	Divide func(ctx context.Context, snapshot *sql.Tx, p *Plan) ([]reports.Part, error) `yaml:"-"`
	// Secrets is true if the report has values that are masked unless the plan reveals them.
	Secrets bool `yaml:"-"`
	// Evidence names the fields that every page must have, to tell which values those are, and which grants its rows need.
	Evidence []string `yaml:"-"`
	// Importable is true if an export of the report is an import file.
	Importable bool   `yaml:"-"`
	Location   string `yaml:"-"`

	zone  *time.Location
	order []order
}

// Field is a column of a report.
type Field struct {
	Name    string `yaml:"name"`
	Column  string `yaml:"column"`
	Title   string `yaml:"title"`
	TitleZh string `yaml:"titleZh"`
	Type    string `yaml:"type"`
	// Scale is the least digits after a decimal's point.
	Scale *int `yaml:"scale"`
	// Stored says how the database keeps a datetime: a time zone, unixSeconds or unixMillis.
	Stored   string `yaml:"stored"`
	Sortable bool   `yaml:"sortable"`
	Optional bool   `yaml:"optional"`
	// Hidden fields serve filters, scopes, orders and lookups, and are never exported.
	Hidden    bool              `yaml:"hidden"`
	Mask      string            `yaml:"mask"`
	KeepStart *int              `yaml:"keepStart"`
	KeepEnd   *int              `yaml:"keepEnd"`
	Labels    map[string]string `yaml:"labels"`
	Lookup    string            `yaml:"lookup"`

	kind         table.Type
	stored, zone *time.Location
	unit         time.Duration // of a datetime that is stored as a number
}

// Filter is a condition that a request may set.
type Filter struct {
	Name     string   `yaml:"name"`
	Title    string   `yaml:"title"`
	TitleZh  string   `yaml:"titleZh"`
	Type     string   `yaml:"type"`
	Field    string   `yaml:"field"`
	Values   []string `yaml:"values"`
	Required bool     `yaml:"required"`
	// Patterns lets * in a value stand for any text. It is for names that cannot hold one.
	Patterns bool `yaml:"-"`

	field *Field
}

// Lookup is a second query, whose row with Key equal to the field By fills some fields.
type Lookup struct {
	Name   string `yaml:"name"`
	Source string `yaml:"source"`
	Query  string `yaml:"query"`
	Key    string `yaml:"key"`
	By     string `yaml:"by"`

	Location string `yaml:"-"`
	by       *Field
}

type order struct {
	field      *Field
	descending bool
}

func (r *Report) field(name string) *Field {
	return find(r.Fields, func(f *Field) bool { return f.Name == name })
}

func (r *Report) lookup(name string) *Lookup {
	return find(r.Lookups, func(l *Lookup) bool { return l.Name == name })
}

// matchable reports whether SQL can compare the field for equality.
func (f *Field) matchable() bool {
	return f.Lookup == "" && f.kind != table.Decimal && f.kind != table.Float && f.kind != table.DateTime
}

func find[T any](all []*T, fits func(*T) bool) *T {
	if i := slices.IndexFunc(all, func(item *T) bool { return item != nil && fits(item) }); i >= 0 {
		return all[i]
	}
	return nil
}

// Now is the time in the report's time zone.
func (r *Report) Now() time.Time { return time.Now().In(r.zone) }
