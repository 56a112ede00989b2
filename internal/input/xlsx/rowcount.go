package xlsx

import (
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// rowCount lets the parser refuse a workbook of too many rows as soon as it has passed the limit. It counts
// rows under what looks like a header, so it may count too few; the exact count comes with the exact headers.
type rowCount struct {
	seen  int // rows that are not empty
	under int
	found bool
	named model.Fields // by the cells of the current row
}

func (c *rowCount) searching() bool { return c.seen <= sheet.HeaderSearchRows }

func (c *rowCount) addCell(text []byte) {
	if !c.searching() {
		return
	}
	if field, ok := sheet.FieldNamed(string(text)); ok {
		c.named |= 1 << field
	}
}

func (c *rowCount) endRow() {
	switch {
	case c.named.Has(model.FieldKey) && c.named.Has(model.FieldValue):
		c.found, c.under = true, 0
	case c.found:
		c.under++
	}
	c.seen++
	c.named = 0
}
