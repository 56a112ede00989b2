package source

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/sluice/sluice/services/exporter/internal/report"
)

// maxKeys keeps a lookup within SQLite's limit on arguments.
const maxKeys = 30_000

// lookUp fills a page's cells from a second query. A row whose key has no match keeps them empty.
func (d *database) lookUp(ctx context.Context, label string, r *reading, j *report.Join) error {
	if r.page.Rows() == 0 {
		return nil
	}
	types, err := d.typesOf(ctx, label, r, j)
	if err != nil {
		return err
	}
	page, keyType := r.page, types.At(0)
	by := r.Fields[j.By]
	first := map[string]int{} // the first row that has each key
	for row := range page.Rows() {
		key := keyType.Key(page.Cell(row, j.By))
		if _, seen := first[string(key)]; !seen && len(key) > 0 {
			first[string(key)] = row
		}
	}
	filled := make([]bool, page.Rows())
	found := new(any)
	// The key decides which row the other columns go to, so a row is scanned twice.
	keyOnly := []any{found}
	into := []any{ignored{}}
	for _, column := range j.Fills {
		keyOnly = append(keyOnly, ignored{})
		into = append(into, &cell{r, column, types.At(len(into))})
	}
	for keys := range slices.Chunk(slices.Collect(maps.Keys(first)), maxKeys) {
		err := d.each(ctx, d.lookups, label, j.Select(d.sqlite, r.Plan, types, keys), func(rows *sql.Rows) error {
			if err := rows.Scan(keyOnly...); err != nil {
				return err
			}
			key, _ := by.Append(nil, keyType.Restore(*found))
			row, asked := first[string(keyType.Key(key))]
			switch {
			case !asked:
				return failed("lookup_mismatch", "the lookup {lookup} found a {key} that differs from the {by} it was given, "+
					"perhaps only in case or padding; make the two queries return the same text",
					"lookup", j.Name, "key", j.Key, "by", by.Name)
			case filled[row]:
				return failed("lookup_repeated",
					"the lookup {lookup} has more than one row for the {by} of row {row}; make its query return each {key} once",
					"lookup", j.Name, "by", by.Name, "row", r.done+row+1, "key", j.Key)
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
		key := keyType.Key(page.Cell(row, j.By))
		if from, ok := first[string(key)]; ok {
			for _, column := range j.Fills {
				page.Share(row, column, from)
			}
		}
	}
	return nil
}

// typesOf returns the types of a lookup's columns, and asks for them once in each export.
func (d *database) typesOf(ctx context.Context, label string, r *reading, j *report.Join) (report.ColumnTypes, error) {
	if types, known := r.joinTypes[j]; known {
		return types, nil
	}
	types, err := d.columnTypes(ctx, d.lookups, label, j.Select(d.sqlite, r.Plan, nil, nil))
	r.joinTypes[j] = types
	return types, err
}

type ignored struct{}

func (ignored) Scan(any) error { return nil }
