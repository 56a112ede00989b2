package sheet

import "github.com/sluice/sluice/internal/model"

// Record is a row of a file before its cells are matched to fields.
type Record struct {
	Number int
	Cells  []string
	Faults []CellFault
	Hidden bool
}

// CellFault fails the row if the cell at that position is imported. Its fault has no field yet.
type CellFault struct {
	At int
	*model.Fault
}

// Row is a record whose cells have been matched to fields.
type Row struct {
	Sheet  string // empty for text files
	Number int    // as the person's spreadsheet numbers it
	Cells  [model.NumFields]string
	Has    [model.NumFields]bool // the column exists for this row
	Faults []model.Fault
}

func (r *Row) fail(field model.Field, code, message string) {
	r.Faults = append(r.Faults, model.Fault{Field: field.String(), Code: code, Message: message})
}

// Change returns what the row asks for.
func (r *Row) Change() model.Change {
	change := model.Change{Origin: model.Origin{Sheet: r.Sheet, Line: r.Number}, Faults: r.Faults}
	for field := range model.NumFields {
		if r.Has[field] {
			change.SetText(field, r.Cells[field])
		}
	}
	return change
}
