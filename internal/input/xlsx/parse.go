package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

const (
	maxMerges = 3_000_000
	// maxArea bounds the cells spanned, empty ones too, since each takes time and none need take space in the file.
	maxArea = 250_000_000
)

// parser turns sheets' XML into rows in the spool, and keeps the totals that the limits apply to.
type parser struct {
	ctx     context.Context
	limits  sheet.Limits
	formats *cellFormats
	strings *sharedStrings
	spool   *rowSpool

	text   int64 // bytes in all cells, a shared string counting each time it is used
	area   int64
	merges int
	rows   int // in the sheets already parsed
}

// sheetParser is the parser's state within one sheet.
type sheetParser struct {
	*parser
	sheet *worksheet
	count rowCount

	hasData, inData, inRow, inCell bool

	row      int
	rowFrom  int64 // the offset of its XML
	rowExtra int64 // bytes of its text that are not in its XML
	column   int   // of the last cell, from 1
	width    int   // the column of the last cell that was not empty
	cell     storedCell
}

func (p *parser) parseSheet(s *worksheet) error {
	sp := &sheetParser{parser: p, sheet: s}
	s.from = p.spool.size
	if err := walkPart(p.ctx, s.part, sp.visit); err != nil {
		return err
	}
	if !sp.hasData {
		return errMalformed
	}
	s.to, s.rows = p.spool.size, sp.count.seen
	slices.SortFunc(s.merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	p.rows += sp.count.under
	return nil
}

func (p *sheetParser) visit(s *xmlScanner) (err error) {
	if p.inRow && s.offset-p.rowFrom+p.rowExtra > sheet.MaxRowBytes {
		return rowTooLarge()
	}
	if p.inCell {
		p.cell.visit(s)
	}
	switch string(s.name) {
	case "c":
		if s.opens {
			err = p.openCell(s)
		}
		if s.closes && err == nil {
			err = p.closeCell()
		}
	case "row":
		// Outside sheetData, this is the anchor of a button or a comment.
		if s.opens && p.inData {
			err = p.openRow(s)
		}
		if s.closes && p.inRow && err == nil {
			err = p.closeRow()
		}
	case "sheetData":
		if p.inRow {
			return errMalformed
		}
		p.hasData, p.inData = true, !s.closes
	case "mergeCell":
		if s.opens {
			err = p.addMerge(s.attr("ref"))
		}
	}
	return err
}

func (p *sheetParser) openRow(s *xmlScanner) error {
	number := p.row + 1
	if r := bytes.TrimSpace(s.attr("r")); len(r) > 0 {
		number = wholeNumber(r)
	}
	if number > excelize.TotalRows {
		return model.RefuseInput("too_many_rows.sheet",
			"the sheet runs past row {limit}, where spreadsheets end; split it into several files",
			"limit", excelize.TotalRows)
	}
	if p.inRow || number <= p.row {
		return damaged("damage.row_order", "its rows are out of order")
	}
	hidden := string(s.attr("hidden"))
	p.spool.startRow(number, hidden == "1" || hidden == "true")
	p.inRow, p.row, p.rowFrom = true, number, s.offset
	p.rowExtra, p.column, p.width = 0, 0, 0
	return nil
}

func (p *sheetParser) closeRow() error {
	p.inRow = false
	if p.width == 0 {
		return nil
	}
	p.count.endRow()
	if !p.count.searching() && p.rows+p.count.under > p.limits.Rows {
		return p.limits.TooManyRows()
	}
	if err := p.span(1, p.width); err != nil {
		return err
	}
	return p.spool.endRow()
}

func (p *parser) span(rows, columns int) error {
	p.area += int64(rows) * int64(columns)
	if p.area > maxArea {
		return tooComplex("columns")
	}
	return nil
}

func (p *sheetParser) openCell(s *xmlScanner) error {
	column, c := p.column+1, &p.cell
	c.reset()
	for _, a := range s.attrs {
		value := bytes.TrimSpace(a.value)
		if len(value) == 0 {
			continue // as if it were absent
		}
		switch string(a.name) {
		case "r":
			var row int
			column, row = cellPosition(value)
			if row != p.row {
				return damaged("damage.wrong_row", "a cell is in the wrong row")
			}
		case "s":
			c.style = wholeNumber(value)
		case "t":
			c.kind = kindOf(value)
		case "vm":
			c.richValue = true
		}
	}
	if !p.inRow || p.inCell || column <= p.column || column > excelize.MaxColumns || c.style < 0 || c.kind == unknownCell {
		return damaged("damage.cell_order", "a cell is out of order or of no known type")
	}
	p.inCell, p.column = true, column
	return nil
}

func (p *sheetParser) closeCell() error {
	p.inCell = false
	c := &p.cell
	content, err := c.content(p.strings)
	if err != nil {
		return err
	}
	text, fault := p.formats.show(c, content)
	if len(text) == 0 && fault == nil {
		return nil
	}
	p.rowExtra += int64(max(0, len(text)-len(c.value)-len(c.inline.text)))
	p.text += int64(max(len(text), len(content)))
	if p.text > p.limits.UnzippedBytes {
		return p.limits.TooMuchText()
	}
	p.width = p.column
	p.count.addCell(text)
	p.spool.addCell(p.column-1, text, fault)
	return nil
}

func (p *sheetParser) addMerge(ref []byte) error {
	first, last, isRange := bytes.Cut(ref, []byte(":"))
	if !isRange {
		return nil
	}
	left, top := cellPosition(first)
	right, bottom := cellPosition(last)
	if left < 1 || top < 1 || right < left || bottom < top || right > excelize.MaxColumns {
		return damaged("damage.merge", "a merged range cannot be read")
	}
	p.merges++
	if p.merges > maxMerges {
		return tooComplex("merged cells")
	}
	p.sheet.merges = append(p.sheet.merges, merge{int32(top), int32(bottom), int32(left - 1), int32(right - 1)})
	return p.span(bottom-top+1, right-left+1)
}
