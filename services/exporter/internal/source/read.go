package source

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/report"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

const (
	// pageBytes ends a page early, so that wide rows cannot multiply with pageSize.
	pageBytes = 8 << 20
	// maxKeys keeps a lookup within SQLite's limit on arguments.
	maxKeys = 30_000
)

// reading is one export's place in its rows.
type reading struct {
	*report.Plan
	page *table.Page
	row  int // in the page
	done int // the rows of earlier pages
	// unfit is the first value that was not of its field's type.
	unfit *events.Error
}

// cell takes a value straight from the driver's buffer to the page's.
type cell struct {
	*reading
	column int
}

func (c *cell) Scan(value any) error {
	f := c.Fields[c.column]
	start := len(c.page.Data)
	var ok bool
	c.page.Data, ok = f.Append(c.page.Data, value)
	if !ok && c.unfit == nil {
		advice := "correct the data or the field's type"
		if f.Type == "text" {
			advice = "text must be UTF-8, so select binary data with HEX()"
		}
		c.unfit = table.Unfit("the %q of row %d is not a valid %s; %s", f.Name, c.done+c.row+1, f.Type, advice)
	}
	c.page.Set(c.row, c.column, start)
	return nil
}

func (r *reading) scan(rows *sql.Rows, into []any) error {
	if err := rows.Scan(into...); err != nil || r.unfit == nil {
		return err
	}
	return r.unfit
}

// Read gives visit up to limit rows, in pages that are ready to write, and says
// whether more rows match. It calls visit at least once, and uses one page throughout.
func (s Set) Read(ctx context.Context, label string, p *report.Plan, limit int, visit func(*table.Page) error) (more bool, err error) {
	r := &reading{Plan: p, page: table.NewPage(len(p.Fields))}
	var into []any
	for i, f := range p.Fields {
		if f.Lookup == "" {
			into = append(into, &cell{r, i})
		}
	}
	flush := func() error {
		for i := range p.Joins {
			if err := s[p.Joins[i].Source].lookUp(ctx, label, r, &p.Joins[i]); err != nil {
				return err
			}
		}
		p.ApplyLabelsAndMasks(r.page)
		r.done += r.page.Rows()
		defer r.page.Reset()
		return visit(r.page)
	}
	d := s[p.Report.Source]
	read := 0
	err = d.each(ctx, d.cursors, label, p.Select(d.sqlite, limit+1), func(rows *sql.Rows) error {
		read++
		if read > limit {
			return nil
		}
		r.row = r.page.AddRow()
		if err := r.scan(rows, into); err != nil {
			return err
		}
		if r.row+1 < p.PageSize && r.page.Size() < pageBytes {
			return nil // the page has room for more
		}
		return flush()
	})
	if err != nil {
		return false, err
	}
	return read > limit, flush()
}

// lookUp fills a page's cells from a second query. A row whose key has no match keeps them empty.
func (d *database) lookUp(ctx context.Context, label string, r *reading, j *report.Join) error {
	page := r.page
	by := r.Fields[j.By]
	first := map[string]int{} // the first row that has each key
	for row := range page.Rows() {
		if key := page.Cell(row, j.By); len(key) > 0 {
			if _, seen := first[string(key)]; !seen {
				first[string(key)] = row
			}
		}
	}
	filled := make([]bool, page.Rows())
	found := new(any)
	// The key decides which row the other columns go to, so a row is scanned twice.
	keyOnly := []any{found}
	into := []any{ignored{}}
	for _, column := range j.Fills {
		keyOnly = append(keyOnly, ignored{})
		into = append(into, &cell{r, column})
	}
	for keys := range slices.Chunk(slices.Collect(maps.Keys(first)), maxKeys) {
		err := d.each(ctx, d.lookups, label, j.Select(d.sqlite, r.Plan, keys), func(rows *sql.Rows) error {
			if err := rows.Scan(keyOnly...); err != nil {
				return err
			}
			key, _ := by.Append(nil, *found)
			row, asked := first[string(key)]
			switch {
			case !asked:
				return failed("the lookup %s found a %s that differs from the %s it was given, "+
					"perhaps only in case or padding; make the two queries return the same text",
					j.Name, j.Key, by.Name)
			case filled[row]:
				return failed("the lookup %s has more than one row for the %s of row %d; make its query return each %s once",
					j.Name, by.Name, r.done+row+1, j.Key)
			}
			r.row = row
			filled[row] = true
			return r.scan(rows, into)
		})
		if err != nil {
			return err
		}
	}
	for row := range page.Rows() {
		if from, ok := first[string(page.Cell(row, j.By))]; ok {
			for _, column := range j.Fills {
				page.Share(row, column, from)
			}
		}
	}
	return nil
}

type ignored struct{}

func (ignored) Scan(any) error { return nil }
