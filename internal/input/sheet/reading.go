package sheet

import (
	"github.com/sluice/sluice/internal/model"
)

// maxWarnings keeps a workbook of thousands of sheets from flooding the result.
const maxWarnings = 50

// Reading is what the tables of one file share.
type Reading struct {
	Options
	Warnings []model.Message
	// Rows counts the changes so far.
	Rows int

	each      func(*model.Change) error
	change    model.Change
	textBytes int64
}

// NewReading starts on a file. The change that each is given is reused between calls;
// its strings and its faults may be kept.
func NewReading(opts Options, each func(*model.Change) error) *Reading {
	opts.Limits = opts.Limits.withDefaults()
	return &Reading{Options: opts, each: each}
}

func (r *Reading) emit(row *Row) error {
	r.Rows++
	if r.Rows > r.Limits.Rows {
		return r.Limits.TooManyRows()
	}
	// A merged cell is stored once and repeated here, so the file's size does not bound this.
	for _, cell := range row.Cells {
		r.textBytes += int64(len(cell))
	}
	if r.textBytes > r.Limits.UnzippedBytes {
		return r.Limits.TooMuchText()
	}
	r.change = row.Change()
	return r.each(&r.change)
}

// Warn adds a warning about a sheet, or with "" about the file.
func (r *Reading) Warn(sheet, code, text string, params ...any) {
	r.Note(model.Origin{Sheet: sheet}.Before(model.Say(code, text, params...)))
}

// Note adds a warning that already says where it is from.
func (r *Reading) Note(warning model.Message) {
	switch {
	case len(r.Warnings) < maxWarnings:
		r.Warnings = append(r.Warnings, warning)
	case len(r.Warnings) == maxWarnings:
		r.Warnings = append(r.Warnings, MoreWarnings)
	}
}

// MoreWarnings ends a list of warnings that has been cut.
var MoreWarnings = model.Say("more_warnings", "further warnings are left out")
