package workbook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// FixIt writes a workbook of rows with the reason why each was not applied.
// Importing it gives the same cells back, and fails the rows that it could not trust
// the first time until someone corrects them.
type FixIt struct {
	form
	out     io.Writer
	dir     string
	columns []model.Field
	rows    int
	cells   []any
}

// NewFixIt starts a workbook with the given columns, which must include Value.
// Rows wait in tempDir; nothing is written to w until Close, which must be called.
func NewFixIt(w io.Writer, columns []model.Field, tempDir string, language catalog.Language) (*FixIt, error) {
	if !slices.Contains(columns, model.FieldValue) || slices.Max(columns) >= model.NumFields {
		return nil, fmt.Errorf("a fix-it workbook needs known columns that include value, not %v", columns)
	}
	// Given a folder that it cannot use, excelize silently keeps everything in memory.
	dir, err := os.MkdirTemp(tempDir, "sluice-fixit-")
	if err != nil {
		return nil, err
	}
	sheetForm := form{file: excelize.NewFile(excelize.Options{TmpDir: dir}), language: language}
	f := &FixIt{form: sheetForm, out: w, dir: dir, columns: slices.Clone(columns), rows: 1}
	var shown []heading
	for _, c := range columns {
		shown = append(shown, headings[c])
	}
	shown = append(shown,
		heading{model.Worded("title.source", sheet.SourceHeader), model.Say("hint.source", "Where the row was in your file."), 22, nil},
		heading{model.Worded("title.reason", sheet.ReasonHeader),
			model.Say("hint.reason", "Keep this column. Correct each cell that starts with #FIX, then upload this file."), 100, nil})
	if err := f.start(shown); err != nil {
		return nil, errors.Join(err, f.discard())
	}
	return f, nil
}

// Add appends a row.
func (f *FixIt) Add(row *model.Change, reasons ...model.Message) error {
	reason := f.language.Text(model.Join("\n", reasons...))
	f.cells = f.cells[:0]
	for _, c := range f.columns {
		cell, whole := cellText(fixItText(row, c, f.faulty(row, c)))
		if !whole {
			cell, _ = cellText(fixItText(row, c, true))
			reason += f.language.Sayf("fixit.cut",
				" (The {column} does not fit in a spreadsheet cell and is cut here; import this row from a CSV file.)", "column", c)
		}
		f.put(cell)
	}
	for _, note := range []string{f.language.Text(row.Origin.AsMessage()), reason} {
		cell, _ := cellText(note) // a note may be cut
		f.put(cell)
	}
	f.rows++
	return f.stream.SetRow("A"+strconv.Itoa(f.rows), f.cells)
}

func (f *FixIt) put(cell string) {
	if cell == "" {
		f.cells = append(f.cells, nil) // the column's own style is text
	} else {
		f.cells = append(f.cells, excelize.Cell{StyleID: f.text, Value: cell})
	}
}

// faulty reports whether a fault lies in the column. Value answers for those that lie in none.
func (f *FixIt) faulty(row *model.Change, c model.Field) bool {
	return slices.ContainsFunc(row.Faults, func(fault model.Fault) bool {
		names := func(c model.Field) bool { return c.String() == fault.Field }
		return names(c) || c == model.FieldValue && !slices.ContainsFunc(f.columns, names)
	})
}

func fixItText(row *model.Change, field model.Field, faulty bool) string {
	switch cell := row.Text(field); {
	case faulty:
		return sheet.FixMark + " " + cell
	case field > model.FieldValue && cell == "" && !row.Fields().Has(field):
		return sheet.KeepMark // an empty cell would clear what is stored
	default:
		return sheet.EscapeMarks(cell)
	}
}

// Close writes the workbook and removes its temporary files. It does not close
// the writer, and does nothing the second time.
func (f *FixIt) Close() error {
	if f.out == nil {
		return nil
	}
	err := f.finish(f.out)
	return errors.Join(err, f.discard())
}

func (f *FixIt) discard() error {
	f.out = nil
	return errors.Join(f.file.Close(), os.RemoveAll(f.dir))
}
