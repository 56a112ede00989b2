package xlsx

import (
	"bytes"
	"html"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// columnNamedBy returns the column that raw XML text is a header for, if any.
func columnNamedBy(text []byte) model.Fields {
	if len(text) > 100 {
		return 0
	}
	if bytes.Contains(text, []byte("&#")) {
		text = []byte(html.UnescapeString(string(text)))
	}
	// No header has a dot or a digit and most other text does, which spares the folding.
	if bytes.ContainsAny(text, sheet.NotInHeaders) {
		return 0
	}
	if c, ok := sheet.FieldNamed(string(text)); ok {
		return 1 << c
	}
	return 0
}

// rowCount lets the survey refuse a workbook of too many rows before excelize
// spends many seconds on its text. It counts rows under a header that it can
// see, so it may count too few; the exact count comes with the exact headers.
type rowCount struct {
	seen  int // rows that are not empty
	under int
	found bool
}

func (c *rowCount) searching() bool { return c.seen <= sheet.HeaderSearchRows }

func (c *rowCount) add(names model.Fields) {
	const keyAndValue = 1<<model.FieldKey | 1<<model.FieldValue
	switch {
	case c.searching() && names&keyAndValue == keyAndValue:
		c.found, c.under = true, 0
	case c.found:
		c.under++
	}
	c.seen++
}
