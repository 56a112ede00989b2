package sheet

import (
	"slices"

	"github.com/xuri/excelize/v2"
)

// merger gives each row the merged cells that cover it. Rows come in order.
type merger struct {
	waiting []merge // by top row
	active  []mergedCell
}

type mergedCell struct {
	merge
	text string
	flaw flaw
}

// A banner across the table would otherwise become a setting named after itself.
var mergedAcross = flaw{"merged_across_columns", "the cell is merged with the column to its left, so it has no content of its own; unmerge it, or delete the row if it is a note"}

// apply reports whether the row has anything of its own besides.
func (m *merger) apply(rec *record) (own bool, err error) {
	row := int32(rec.number)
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
		if width += c.right - c.left + 1; width > excelize.MaxColumns {
			return false, damaged("merged ranges overlap")
		}
		from := int(c.left) + flag(c.top == row)
		clear(rec.cells[min(from, len(rec.cells)):min(int(c.right)+1, len(rec.cells))])
		rec.faults = slices.DeleteFunc(rec.faults, func(f cellFault) bool { return f.at >= from && f.at <= int(c.right) })
	}
	own = len(rec.faults) > 0 || !allBlank(rec.cells)
	for _, c := range m.active {
		c.fill(rec)
	}
	return own, nil
}

func newMergedCell(m merge, rec *record) mergedCell {
	c := mergedCell{merge: m}
	if int(m.top) != rec.number || int(m.left) >= len(rec.cells) {
		return c // its first cell is empty
	}
	c.text = rec.cells[m.left]
	for _, f := range rec.faults {
		if f.at == int(m.left) {
			c.flaw = f.flaw
		}
	}
	return c
}

func (c mergedCell) fill(rec *record) {
	if c.text == "" && c.flaw == (flaw{}) {
		return
	}
	if short := int(c.right) + 1 - len(rec.cells); short > 0 {
		rec.cells = append(rec.cells, make([]string, short)...)
	}
	if int(c.top) != rec.number {
		rec.cells[c.left] = c.text
		if c.flaw != (flaw{}) {
			rec.faults = append(rec.faults, cellFault{int(c.left), c.flaw})
		}
	}
	for at := c.left + 1; at <= c.right; at++ {
		rec.faults = append(rec.faults, cellFault{int(at), mergedAcross})
	}
}
