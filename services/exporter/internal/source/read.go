package source

import (
	"context"
	"database/sql"
	"strconv"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/exporter/internal/report"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// pageBytes ends a page early, so that wide rows cannot multiply with pageSize.
const pageBytes = 8 << 20

// reading is one export's place in its rows.
type reading struct {
	*report.Plan
	page *table.Page
	row  int // in the page
	done int // the rows of earlier pages
	// joinTypes has the column types of each lookup that has been run.
	joinTypes map[*report.Join]report.ColumnTypes
	// unfit is the first value that was not of its field's type.
	unfit *model.Refusal
}

// cell takes a value straight from the driver's buffer to the page's.
type cell struct {
	*reading
	column int
	from   report.ColumnType
}

func (c *cell) Scan(value any) error {
	f := c.Fields[c.column]
	start := len(c.page.Data)
	var ok bool
	c.page.Data, ok = f.Append(c.page.Data, c.from.Restore(value))
	if !ok && c.unfit == nil {
		advice := model.Say("bad_cell_fix", "correct the data or the field's type")
		if f.Type == "text" {
			advice = model.Say("bad_cell_fix.text", "text must be UTF-8, so select binary data with HEX()")
		}
		c.unfit = table.Unfit("bad_cell", "the {column} of row {row} is not a valid {type}; {advice}",
			"column", strconv.Quote(f.Name), "row", c.done+c.row+1, "type", f.Type, "advice", advice)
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
	d := s[p.Report.Source]
	cursor, err := d.cursors.Conn(ctx)
	if err != nil {
		return false, d.explain(ctx, err)
	}
	defer cursor.Close()
	var types report.ColumnTypes
	if p.Report.Build == nil { // Sluice's own tables have no column that needs care
		types, err = d.columnTypes(ctx, cursor, label, p.Select(d.sqlite, nil, 0))
		if err != nil {
			return false, err
		}
	}
	r := &reading{Plan: p, page: table.NewPage(len(p.Fields)), joinTypes: map[*report.Join]report.ColumnTypes{}}
	var into []any
	for i, f := range p.Fields {
		if f.Lookup == "" {
			into = append(into, &cell{r, i, types.At(len(into))})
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
	read := 0
	take := func(rows *sql.Rows) error {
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
	}
	err = d.eachPart(ctx, cursor, p, func(on querier, part *report.Plan) (bool, error) {
		err := d.each(ctx, on, label, part.Select(d.sqlite, types, limit+1-read), take)
		return read > limit, err
	})
	if err != nil {
		return false, err
	}
	_ = cursor.Close() // the last page's lookups need not keep another export waiting
	return read > limit, flush()
}
