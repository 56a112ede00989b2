package sheet

import (
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// The extra columns of a fix-it workbook.
const (
	SourceHeader = "source (sluice)"
	ReasonHeader = "reason (sluice)"

	sourceHeaderZh = "来源 (sluice)"
	reasonHeaderZh = "原因 (sluice)"
)

// These mean something only under a header that has ReasonHeader.
const (
	// FixMark starts a cell that must be corrected.
	FixMark = "#FIX"
	// KeepMark stands for a column that the row's own sheet lacked.
	KeepMark = "#KEEP"
)

// EscapeMarks keeps a cell of a fix-it workbook from being read as a mark.
func EscapeMarks(cell string) string { return escape(cell, isMark) }

func isMark(cell string) bool {
	return cell == KeepMark || cell == FixMark || strings.HasPrefix(cell, FixMark+" ")
}

// readMarks turns the cells of a fix-it workbook back into what they stand for.
func (r *Row) readMarks() {
	for field := range model.NumFields {
		switch cell := r.Cells[field]; {
		case !isMark(cell):
			r.Cells[field] = unescape(cell, isMark)
		case cell == KeepMark && field > model.FieldValue:
			r.Cells[field], r.Has[field] = "", false
		default:
			r.Cells[field] = strings.TrimPrefix(strings.TrimPrefix(cell, FixMark), " ")
			r.fail(field, "not_fixed", "the cell is still marked #FIX; correct it as the reason column says, and remove the mark")
		}
	}
}
