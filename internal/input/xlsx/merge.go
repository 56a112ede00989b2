package xlsx

import (
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// merge is a merged range: row numbers, and cell positions from 0.
type merge struct{ top, bottom, left, right int32 }

// merger gives each row the merged cells that cover it. Rows come in order.
type merger struct {
	waiting []merge // by top row
	active  []mergedCell
}

type mergedCell struct {
	merge
	text  string
	fault *model.Fault
}

// A banner across the table would otherwise become a setting named after itself.
var mergedAcross = &model.Fault{Code: "merged_across_columns",
	Message: "the cell is merged with the column to its left, so it has no content of its own; " +
		"unmerge it, or delete the row if it is a note"}

// apply reports whether the row has anything of its own besides.
func (m *merger) apply(rec *sheet.Record) (own bool, err error) {
	row := int32(rec.Number)
	m.active = slices.DeleteFunc(m.active, func(c mergedCell) bool { return c.bottom < row })
	for ; len(m.waiting) > 0 && m.waiting[0].top <= row; m.waiting = m.waiting[1:] {
		if next := m.waiting[0]; next.bottom >= row {
			m.active = append(m.active, newMergedCell(next, rec))
		}
	}
	if len(m.active) == 0 {
		return true, nil
	}
	// Some programs keep old content in the covered cells, where nobody sees it.
	width := int32(0)
	for _, c := range m.active {
		width += c.right - c.left + 1
		if width > excelize.MaxColumns {
			return false, damaged("damage.merges_overlap", "merged ranges overlap")
		}
		from := int(c.left)
		if c.top == row {
			from++
		}
		clear(rec.Cells[min(from, len(rec.Cells)):min(int(c.right)+1, len(rec.Cells))])
		rec.Faults = slices.DeleteFunc(rec.Faults, func(f sheet.CellFault) bool { return f.At >= from && f.At <= int(c.right) })
	}
	own = len(rec.Faults) > 0 || !sheet.AllBlank(rec.Cells)
	for _, c := range m.active {
		c.fill(rec)
	}
	return own, nil
}

func newMergedCell(m merge, rec *sheet.Record) mergedCell {
	c := mergedCell{merge: m}
	if int(m.top) != rec.Number || int(m.left) >= len(rec.Cells) {
		return c // its first cell is empty
	}
	c.text = rec.Cells[m.left]
	for _, f := range rec.Faults {
		if f.At == int(m.left) {
			c.fault = f.Fault
		}
	}
	return c
}

func (c mergedCell) fill(rec *sheet.Record) {
	if c.text == "" && c.fault == nil {
		return
	}
	if short := int(c.right) + 1 - len(rec.Cells); short > 0 {
		rec.Cells = append(rec.Cells, make([]string, short)...)
	}
	if int(c.top) != rec.Number {
		rec.Cells[c.left] = c.text
		if c.fault != nil {
			rec.Faults = append(rec.Faults, sheet.CellFault{At: int(c.left), Fault: c.fault})
		}
	}
	for at := c.left + 1; at <= c.right; at++ {
		rec.Faults = append(rec.Faults, sheet.CellFault{At: int(at), Fault: mergedAcross})
	}
}
