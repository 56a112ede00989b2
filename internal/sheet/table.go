package sheet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// record is a row of a file before its cells are matched to columns.
type record struct {
	number int
	cells  []string
	faults []cellFault
	hidden bool
}

// cellFault fails the row if the cell at that position is imported.
type cellFault struct {
	at int
	flaw
}

// flaw is a Fault that has no column yet. The zero value means none.
type flaw struct{ code, message string }

// table turns the records under one header into rows.
type table struct {
	*reading
	header    header
	sheet     string
	delimiter string // empty in a workbook
	row       Row

	hidden, repeated, spaced sample
	unnamedText              bool
}

func (r *reading) newTable(sheet, delimiter string, search *headerSearch) *table {
	if search.best.unknown.count > 0 {
		r.warn(sheet, "unknown columns are ignored: %s", search.best.unknown)
	}
	if search.full.count > 0 {
		r.warn(sheet, "rows above the header in row %d are not imported: %s", search.best.row, search.full)
	}
	return &table{reading: r, header: search.best, sheet: sheet, delimiter: delimiter}
}

func (t *table) add(rec *record) error {
	h, row := &t.header, &t.row
	*row = Row{Sheet: t.sheet, Number: rec.number, Has: h.has}
	t.fill(rec)
	// A line with the wrong delimiter can lie wholly in an ignored first column, and is no empty row.
	misaligned := t.delimiter != "" && len(rec.cells) <= h.at[Value] && !allBlank(rec.cells)
	if len(row.Faults) == 0 && allBlank(row.Cells[:]) && !misaligned {
		return nil
	}
	if again, err := t.headerAgain(rec); again {
		return err
	}
	t.checkWidth(rec)
	if h.defused {
		for c, cell := range row.Cells {
			row.Cells[c] = unescape(cell, runnable)
		}
	}
	if h.fixIt {
		readFixMarks(row)
	}
	if rec.hidden {
		t.hidden.add("%d", rec.number)
	}
	if h.spaced && strings.HasPrefix(row.Cells[Value], " ") {
		t.spaced.add("%d", rec.number)
	}
	for _, at := range h.unnamed {
		if t.unnamedText || at >= len(rec.cells) {
			break
		}
		if t.unnamedText = !blank(rec.cells[at]); t.unnamedText {
			name, _ := excelize.ColumnNumberToName(min(at+1, excelize.MaxColumns))
			t.warn(t.sheet, "column %s has text but no header, and is ignored", name)
		}
	}
	return t.emit(row)
}

func (t *table) fill(rec *record) {
	for c := range NumColumns {
		at := t.header.at[c]
		if !t.header.has[c] || at >= len(rec.cells) {
			continue
		}
		t.row.Cells[c] = rec.cells[at]
		for _, f := range rec.faults {
			if f.at == at {
				t.row.fail(c, f.code, f.message)
			}
		}
	}
}

func (r *Row) fail(c Column, code, message string) {
	r.Faults = append(r.Faults, Fault{c.String(), code, message})
}

// headerAgain finds the header of a second table, as in files joined end to
// end. If its columns differ, every row under it would be misread.
func (t *table) headerAgain(rec *record) (bool, error) {
	// Nearly every key has a dot or a digit and no header does, which spares the folding.
	key := t.row.Cells[Key]
	if strings.ContainsAny(key, notInHeaders) {
		return false, nil
	}
	_, keyIsName := spellings[fold(key)]
	if _, valueIsName := spellings[fold(t.row.Cells[Value])]; !keyIsName && !valueIsName {
		return false, nil
	}
	h := parseHeader(rec.number, rec.cells)
	switch {
	case h.has == t.header.has && h.at == t.header.at && h.defused == t.header.defused:
		t.repeated.add("%d", rec.number)
		return true, nil
	case h.required() == 4:
		return true, refuse("second_header", "a second header with other columns starts here; give each table its own sheet or file").
			at(t.sheet, rec.number)
	}
	return false, nil
}

// checkWidth fails a row whose cells do not line up with the header. What
// spilled over is put back in the value, so that the fix-it workbook shows it.
func (t *table) checkWidth(rec *record) {
	h, row, cells := &t.header, &t.row, rec.cells
	value := h.at[Value]
	switch text := t.delimiter != ""; {
	case text && len(cells) > h.cells:
		// Even empty extra cells count: they may be a value that ends in the delimiter.
		end := value + 1 + len(cells) - h.cells
		joined := slices.Concat(cells[:value], []string{strings.Join(cells[value:end], t.delimiter)}, cells[end:])
		for c := range NumColumns {
			if h.has[c] {
				row.Cells[c] = joined[h.at[c]]
			}
		}
		row.fail(Value, "extra_cells", fmt.Sprintf("the row has %d cells and the header has %d; put double quotes around any cell that holds %q",
			len(cells), h.cells, t.delimiter))
	case text && len(cells) <= value:
		row.fail(Value, "short_row", fmt.Sprintf("the row ends before the value column; complete it or delete it (an empty value still needs its %q)",
			t.delimiter))
	case len(cells) > h.width && !allBlank(cells[h.width:]):
		extra := slices.DeleteFunc(slices.Clone(cells[h.width:]), blank)
		row.Cells[Value] += "," + strings.Join(extra, ",")
		row.fail(Value, "extra_cells", "the row has text to the right of the last header, which may be part of its value; "+
			"move it into the value, delete it, or give its column a header")
	}
}

func (t *table) finish() {
	if t.hidden.count > 0 {
		t.warn(t.sheet, "hidden rows are imported too: %s", t.hidden)
	}
	if t.spaced.count > 0 {
		t.warn(t.sheet, "values start with a space, as their header does, and values are never trimmed; "+
			"unless that is meant, remove the space after each delimiter in rows %s", t.spaced)
	}
	if t.repeated.count > 0 {
		t.warn(t.sheet, "rows that repeat the header are skipped: %s", t.repeated)
	}
}
