package sheet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/model"
)

// Table turns the records under one header into changes.
type Table struct {
	reading   *Reading
	header    Header
	sheet     string
	delimiter string // empty in a workbook
	row       Row

	hidden, repeated, spaced, formulas model.Sample
	unnamedText                        bool
}

// NewTable starts on the records under a header. delimiter is empty in a workbook.
func (r *Reading) NewTable(sheet, delimiter string, search *HeaderSearch) *Table {
	if search.Best.unknown.Count > 0 {
		r.Warn(sheet, "unknown_columns", "unknown columns are ignored: {names}", "names", search.Best.unknown)
	}
	if search.full.Count > 0 {
		r.Warn(sheet, "rows_above_header", "rows above the header in row {header} are not imported: {rows}",
			"header", search.Best.Row, "rows", search.full)
	}
	// Every row carries the name. Spreadsheets allow 31 characters, but a file can hold any number.
	return &Table{reading: r, header: search.Best, sheet: fmt.Sprintf("%.100s", sheet), delimiter: delimiter}
}

// Add yields the change that a record asks for, unless it is empty or repeats the header.
func (t *Table) Add(rec *Record) error {
	h, row := &t.header, &t.row
	*row = Row{Sheet: t.sheet, Number: rec.Number, Has: h.has}
	t.fill(rec)
	// A line with the wrong delimiter can lie wholly in an ignored first column, and is no empty row.
	misaligned := t.delimiter != "" && len(rec.Cells) <= h.at[model.FieldValue] && !AllBlank(rec.Cells)
	if len(row.Faults) == 0 && AllBlank(row.Cells[:]) && !misaligned {
		return nil
	}
	if again, err := t.headerAgain(rec); again {
		return err
	}
	t.checkWidth(rec)
	// Before the apostrophes go, because a cell that Sluice exported is known to be meant.
	if t.delimiter != "" && slices.ContainsFunc(row.Cells[:], isTextFormula) {
		t.formulas.Add("%d", rec.Number)
	}
	if h.defused {
		for c, cell := range row.Cells {
			row.Cells[c] = unescape(cell, runnable)
		}
	}
	if h.fixIt && t.reading.Prune {
		return model.RefuseInput("fixit_prune", "a fix-it workbook holds only some of a namespace's keys, "+
			"so pruning would delete the rest; import it without --prune")
	}
	if h.fixIt {
		row.readMarks()
	}
	if rec.Hidden {
		t.hidden.Add("%d", rec.Number)
	}
	if h.spaced && strings.HasPrefix(row.Cells[model.FieldValue], " ") {
		t.spaced.Add("%d", rec.Number)
	}
	for _, at := range h.unnamed {
		if t.unnamedText || at >= len(rec.Cells) {
			break
		}
		if !blank(rec.Cells[at]) {
			t.unnamedText = true
			name, _ := excelize.ColumnNumberToName(min(at+1, excelize.MaxColumns))
			t.reading.Warn(t.sheet, "unnamed_column", "column {column} has text but no header, and is ignored", "column", name)
		}
	}
	return t.reading.emit(row)
}

// isTextFormula reports whether a cell is like ="00042", which programs write so that a spreadsheet keeps the zeros.
func isTextFormula(cell string) bool {
	rest, ok := strings.CutPrefix(cell, `="`)
	return ok && strings.HasSuffix(rest, `"`)
}

func (t *Table) fill(rec *Record) {
	for c := range model.NumFields {
		at := t.header.at[c]
		if !t.header.has[c] || at >= len(rec.Cells) {
			continue
		}
		t.row.Cells[c] = rec.Cells[at]
		for _, f := range rec.Faults {
			if f.At == at {
				t.row.fail(c, f.Code, f.Message)
			}
		}
	}
}

// headerAgain finds the header of a second table, as in files joined end to
// end. If its columns differ, every row under it would be misread.
func (t *Table) headerAgain(rec *Record) (bool, error) {
	// Nearly every key has a dot or a digit and no header does, which spares the folding.
	key := t.row.Cells[model.FieldKey]
	if strings.ContainsAny(key, NotInHeaders) {
		return false, nil
	}
	_, keyIsName := FieldNamed(key)
	_, valueIsName := FieldNamed(t.row.Cells[model.FieldValue])
	if !keyIsName && !valueIsName {
		return false, nil
	}
	h := parseHeader(rec.Number, rec.Cells)
	switch {
	case h.has == t.header.has && h.at == t.header.at && h.defused == t.header.defused:
		t.repeated.Add("%d", rec.Number)
		return true, nil
	case h.Required() == 4:
		return true, model.RefuseInput("second_header",
			"a second header with other columns starts here; give each table its own sheet or file").
			At(t.sheet, rec.Number)
	}
	return false, nil
}

// checkWidth fails a row whose cells do not line up with the header. What
// spilled over is put back in the value, so that the fix-it workbook shows it.
func (t *Table) checkWidth(rec *Record) {
	h, row, cells := &t.header, &t.row, rec.Cells
	value := h.at[model.FieldValue]
	switch text := t.delimiter != ""; {
	case text && len(cells) > h.cells:
		// Even empty extra cells count: they may be a value that ends in the delimiter.
		end := value + 1 + len(cells) - h.cells
		joined := slices.Concat(cells[:value], []string{strings.Join(cells[value:end], t.delimiter)}, cells[end:])
		for c := range model.NumFields {
			if h.has[c] {
				row.Cells[c] = joined[h.at[c]]
			}
		}
		row.fail(model.FieldValue, "extra_cells",
			fmt.Sprintf("the row has %d cells and the header has %d; put double quotes around any cell that holds %q",
				len(cells), h.cells, t.delimiter))
	case text && len(cells) <= value:
		row.fail(model.FieldValue, "short_row",
			fmt.Sprintf("the row ends before the value column; complete it or delete it (an empty value still needs its %q)",
				t.delimiter))
	case len(cells) > h.width && !AllBlank(cells[h.width:]):
		extra := slices.DeleteFunc(slices.Clone(cells[h.width:]), blank)
		row.Cells[model.FieldValue] += "," + strings.Join(extra, ",")
		row.fail(model.FieldValue, "extra_cells", "the row has text to the right of the last header, which may be part of its value; "+
			"move it into the value, delete it, or give its column a header")
	}
}

// Finish adds the warnings about the table as a whole.
func (t *Table) Finish() {
	if t.hidden.Count > 0 {
		t.reading.Warn(t.sheet, "hidden_rows", "hidden rows are imported too: {rows}", "rows", t.hidden)
	}
	if t.spaced.Count > 0 {
		t.reading.Warn(t.sheet, "leading_spaces", "values start with a space, as their header does, and values are never trimmed; "+
			"unless that is meant, remove the space after each delimiter in rows {rows}", "rows", t.spaced)
	}
	if t.formulas.Count > 0 {
		t.reading.Warn(t.sheet, "quoted_formulas",
			`cells written as ="…" are imported with the = and the quotes, which a spreadsheet hides; `+
				"unless that is meant, remove them in rows {rows}", "rows", t.formulas)
	}
	if t.repeated.Count > 0 {
		t.reading.Warn(t.sheet, "repeated_header", "rows that repeat the header are skipped: {rows}", "rows", t.repeated)
	}
}
