package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"regexp"

	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

const (
	maxSharedStrings = 5_000_000 // excelize keeps an index entry in memory for each
	maxMerges        = 3_000_000
	// maxArea bounds the cells spanned, empty ones too, since each takes time and none need take space in the file.
	maxArea = 250_000_000
)

// survey is the integrity pass. excelize takes damage for the end of a sheet,
// holds a cell of any size, and hides cell types and merges from its row
// iterator. The survey settles all that first, at a fraction of the cost.
type survey struct {
	ctx     context.Context
	limits  sheet.Limits
	strings []textSize
	text    int64 // bytes in all cells, a shared string counting each time it is used
	area    int64
	merges  int
	rows    int // in the sheets already surveyed
}

// textSize is what the survey keeps of a piece of text.
type textSize struct {
	bytes int32
	lossy bool // it has an escaped surrogate, which excelize drops
	names model.Fields
}

// Other escapes are matched too, because _x005F_ makes plain text of what follows it.
var escapeOrSurrogate = regexp.MustCompile(`_x(?:([dD][89a-fA-F])|[[:xdigit:]]{2})[[:xdigit:]]{2}_`)

func (t *textSize) add(text []byte) {
	t.bytes += int32(len(text))
	if bytes.Contains(text, []byte("_x")) {
		for _, match := range escapeOrSurrogate.FindAllSubmatch(text, -1) {
			t.lossy = t.lossy || match[1] != nil
		}
	}
}

func rowTooLarge() *model.Refusal {
	return model.RefuseInput("row_too_large", "a row of the workbook holds more than %s; shorten or delete its longest cell",
		sheet.SizeText(sheet.MaxRowBytes))
}

// textTracker follows whether the scanner is inside a cell's own text, as
// opposed to its formula or a phonetic guide.
type textTracker struct{ inText, inPhonetic bool }

func (t *textTracker) step(s *xmlScanner) {
	switch string(s.name) {
	case "t", "v":
		t.inText = !s.closes && !t.inPhonetic
	case "rPh":
		t.inPhonetic = !s.closes
	}
}

// walk calls visit for all markup of a part, and reads it to its checksum.
func (v *survey) walk(part *zip.File, visit func(*xmlScanner) error) error {
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	s := newXMLScanner(r)
	for n := 0; s.scan(); n++ {
		if n%4096 == 0 && v.ctx.Err() != nil {
			return v.ctx.Err()
		}
		if err := visit(s); err != nil {
			return err
		}
	}
	return s.err
}

func (v *survey) sharedStrings(part *zip.File) error {
	var (
		tracker textTracker
		size    textSize
		from    int64
	)
	return v.walk(part, func(s *xmlScanner) error {
		if tracker.inText {
			size.add(s.text)
			size.names = columnNamedBy(s.text)
		}
		tracker.step(s)
		if s.offset-from > sheet.MaxRowBytes {
			return rowTooLarge()
		}
		if s.closes && string(s.name) == "si" {
			v.strings = append(v.strings, size)
			size, from = textSize{}, s.offset
		}
		if len(v.strings) > maxSharedStrings {
			return tooComplex("different texts")
		}
		return nil
	})
}

// sheetSurvey is the survey's state within one sheet.
type sheetSurvey struct {
	*survey
	textTracker
	layout *layout
	count  rowCount

	hasData, inData, inRow, inCell bool
	row                            rowMarks
	rowNames                       model.Fields
	rowFrom, rowText               int64
	column                         int // of the last cell, from 1

	// The cell being read.
	mark         mark
	shared       bool
	hasValue     bool
	size         textSize
	sharedNumber []byte
}

func (v *survey) sheet(part *zip.File) (*layout, error) {
	ss := &sheetSurvey{survey: v, layout: &layout{}}
	err := v.walk(part, ss.visit)
	if err == nil && !ss.hasData {
		err = errMalformed
	}
	ss.layout.sortMerges()
	v.rows += ss.count.under
	return ss.layout, err
}

func (ss *sheetSurvey) visit(s *xmlScanner) (err error) {
	if ss.inText && ss.inCell {
		ss.size.add(s.text)
		if ss.shared {
			ss.sharedNumber = append(ss.sharedNumber, s.text...)
		} else if ss.count.searching() {
			ss.size.names = columnNamedBy(s.text)
		}
	}
	ss.step(s)
	if ss.inRow && s.offset-ss.rowFrom+ss.rowText > sheet.MaxRowBytes {
		return rowTooLarge()
	}
	switch string(s.name) {
	case "c":
		if s.opens {
			err = ss.openCell(s)
		}
		if s.closes && err == nil {
			err = ss.closeCell()
		}
	case "v", "is":
		ss.hasValue = true
	case "f":
		ss.mark.formula = true
	case "row":
		// Outside sheetData, this is the anchor of a button or a comment.
		if s.opens && ss.inData {
			err = ss.openRow(s)
		}
		if s.closes && ss.inRow && err == nil {
			err = ss.closeRow()
		}
	case "sheetData":
		ss.hasData, ss.inData = true, !s.closes
	case "mergeCell":
		if s.opens {
			err = ss.addMerge(s.attr("ref"))
		}
	}
	return err
}

func (ss *sheetSurvey) openRow(s *xmlScanner) error {
	number := ss.row.number + 1
	if r := s.attr("r"); r != nil {
		number = wholeNumber(r)
	}
	if number > excelize.TotalRows {
		return model.RefuseInput("too_many_rows", "the sheet runs past row %d, where spreadsheets end; split it into several files",
			excelize.TotalRows)
	}
	if ss.inRow || number <= ss.row.number {
		return damaged("its rows are out of order")
	}
	hidden := string(s.attr("hidden"))
	ss.row = rowMarks{number: number, hidden: hidden == "1" || hidden == "true", marks: ss.row.marks[:0]}
	ss.inRow, ss.column, ss.rowFrom, ss.rowText, ss.rowNames = true, 0, s.offset, 0, 0
	return nil
}

func (ss *sheetSurvey) closeRow() error {
	ss.inRow = false
	if len(ss.row.marks) == 0 {
		return nil
	}
	ss.layout.addRow(&ss.row)
	ss.count.add(ss.rowNames)
	if !ss.count.searching() && ss.rows+ss.count.under > ss.limits.Rows {
		return ss.limits.TooManyRows()
	}
	return ss.span(1, ss.row.marks[len(ss.row.marks)-1].at+1)
}

func (v *survey) span(rows, columns int) error {
	v.area += int64(rows) * int64(columns)
	if v.area > maxArea {
		return tooComplex("columns")
	}
	return nil
}

func (ss *sheetSurvey) openCell(s *xmlScanner) error {
	column := ss.column + 1
	ss.mark, ss.shared, ss.hasValue, ss.size, ss.sharedNumber = mark{}, false, false, textSize{}, ss.sharedNumber[:0]
	for _, a := range s.attrs {
		switch string(a.name) {
		case "r":
			var row int
			if column, row = cellPosition(a.value); row != ss.row.number {
				return damaged("a cell is in the wrong row")
			}
		case "s":
			ss.mark.style = wholeNumber(a.value)
		case "t":
			ss.mark.kind, ss.shared = kindOf(a.value), string(a.value) == "s"
		}
	}
	if !ss.inRow || ss.inCell || column <= ss.column || column > excelize.MaxColumns || ss.mark.style < 0 || ss.mark.kind == unknownCell {
		return damaged("a cell is out of order or of no known type")
	}
	ss.inCell, ss.column, ss.mark.at = true, column, column-1
	return nil
}

func (ss *sheetSurvey) closeCell() error {
	ss.inCell = false
	if ss.shared && ss.size.bytes > 0 {
		index := wholeNumber(bytes.TrimSpace(ss.sharedNumber))
		if index < 0 || index >= len(ss.strings) {
			return damaged("a cell's text is missing")
		}
		ss.size = ss.strings[index]
		ss.rowText += int64(ss.size.bytes)
	}
	ss.text += int64(ss.size.bytes)
	if ss.text > ss.limits.UnzippedBytes {
		return ss.limits.TooMuchText()
	}
	isText := ss.mark.kind == textCell || ss.mark.kind == formulaTextCell
	switch {
	case ss.size.lossy && ss.mark.kind == textCell:
		ss.mark.kind = lossyCell
	case ss.size.bytes > 0 || ss.mark.kind == errorCell:
	case ss.mark.formula && (!ss.hasValue || !isText):
		ss.mark.kind = noResultCell
	default:
		return nil // empty
	}
	ss.rowNames |= ss.size.names
	ss.row.marks = append(ss.row.marks, ss.mark)
	return nil
}

func (ss *sheetSurvey) addMerge(ref []byte) error {
	first, last, isRange := bytes.Cut(ref, []byte(":"))
	if !isRange {
		return nil
	}
	left, top := cellPosition(first)
	right, bottom := cellPosition(last)
	if left < 1 || top < 1 || right < left || bottom < top || right > excelize.MaxColumns {
		return damaged("a merged range cannot be read")
	}
	ss.merges++
	if ss.merges > maxMerges {
		return tooComplex("merged cells")
	}
	ss.layout.merges = append(ss.layout.merges, merge{int32(top), int32(bottom), int32(left - 1), int32(right - 1)})
	return ss.span(bottom-top+1, right-left+1)
}

// cellPosition reads a reference such as B7. A part that is unreadable is below 1.
func cellPosition(ref []byte) (column, row int) {
	i := 0
	for ; i < min(len(ref), 3) && ref[i]|0x20 >= 'a' && ref[i]|0x20 <= 'z'; i++ {
		column = column*26 + int(ref[i]|0x20-'a') + 1
	}
	return column, wholeNumber(ref[i:])
}

// wholeNumber returns -1 for anything else.
func wholeNumber(digits []byte) int {
	if len(digits) == 0 || len(digits) > 9 {
		return -1
	}
	n := 0
	for _, d := range digits {
		if d < '0' || d > '9' {
			return -1
		}
		n = n*10 + int(d-'0')
	}
	return n
}
