package xlsx

import (
	"math"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

const asText = "format the cell as Text and type it again"

var (
	errorValue = &model.Fault{Code: "error_cell",
		Message: "the cell shows a spreadsheet error; correct its formula, or type the value in its place"}
	noResult = &model.Fault{Code: "formula_without_result",
		Message: "the cell is a formula with no saved result; open the workbook in a spreadsheet, recalculate and save it, " +
			"or type the value"}
	longNumber = &model.Fault{Code: "number_too_long",
		Message: "the cell is a number of more than 15 digits, and a spreadsheet keeps only 15; " + asText}
	badDate = &model.Fault{Code: "bad_date",
		Message: "the cell is formatted as a date or time but is outside the calendar; " + asText}
	partlyHiddenDate = &model.Fault{Code: "date_partly_hidden",
		Message: "the cell holds a date or time and shows only part of it, as when a spreadsheet takes 1.10 for 1 October; " +
			asText + ", or give it a format that shows all of it"}
	picture = &model.Fault{Code: "picture_cell",
		Message: "the cell holds a picture or another object, which is not text; delete it and type the value"}
	unreadable = &model.Fault{Code: "unreadable_cell",
		Message: "the cell's content is not stored in a form that can be read exactly; " + asText}
)

// cellFaults lists all that show can return, so that the spool can store one as a number.
var cellFaults = []*model.Fault{nil, errorValue, noResult, longNumber, badDate, partlyHiddenDate, picture, unreadable}

// cellFormats is what a workbook says about how its cells are shown.
type cellFormats struct {
	date1904 bool
	// uncalculated is set by libraries that cannot calculate. Some save 0 as every formula's result.
	uncalculated bool
	styles       struct {
		Codes []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []cellStyle `xml:"cellXfs>xf"`
	}
	parsed map[int]*numberFormat // by format id
}

type cellStyle struct {
	ID int `xml:"numFmtId,attr"`
}

// show turns a cell's content into the text that is imported. With a fault, it is the text for the fix-it workbook.
func (f *cellFormats) show(c *storedCell, content []byte) ([]byte, *model.Fault) {
	switch {
	case c.isPicture(content):
		return nil, picture
	case c.kind == errorCell:
		return content, errorValue
	case len(content) == 0:
		resultIsEmptyText := c.kind.isText() && (c.hasValue || c.hasInline)
		if c.hasFormula && !resultIsEmptyText {
			return nil, noResult
		}
		return nil, nil
	case c.kind.isText():
		text, exact := decodeEscapes(content)
		if !exact {
			return text, unreadable
		}
		return f.of(c.style).showText(text), nil
	}
	text, fault := f.showTyped(c, strings.TrimSpace(string(content)))
	return []byte(text), fault
}

func (f *cellFormats) showTyped(c *storedCell, stored string) (string, *model.Fault) {
	switch {
	case c.kind == boolCell:
		b, err := strconv.ParseBool(stored)
		if err != nil {
			return stored, unreadable
		}
		return strconv.FormatBool(b), nil
	case c.kind == dateCell:
		return f.of(c.style).firstDate().showISO(stored)
	case c.hasFormula && f.uncalculated && stored == "0":
		return "", noResult
	}
	return f.showNumber(f.of(c.style), stored)
}

// keptDigits is how many digits of a number a spreadsheet shows.
const keptDigits = 15

func (f *cellFormats) showNumber(format *numberFormat, stored string) (string, *model.Fault) {
	exact, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(exact) || math.IsInf(exact, 0) {
		return stored, unreadable
	}
	n := exact
	if len(stored) > keptDigits {
		// Further digits are the noise of binary arithmetic: 0.1+0.2 is 0.3 in every spreadsheet.
		n, _ = strconv.ParseFloat(strconv.FormatFloat(exact, 'e', keptDigits-1, 64), 64)
	}
	if math.Abs(n) >= 1e15 {
		return stored, longNumber
	}
	switch section, _ := format.sectionFor(n); {
	case section.words != "":
		return section.words, nil
	case section.date.isDate():
		return section.date.showSerial(exact, f.date1904)
	}
	return format.showNumber(n), nil
}

var generalFormat = &numberFormat{}

func (f *cellFormats) of(style int) *numberFormat {
	if style >= len(f.styles.Cells) {
		return generalFormat
	}
	id := f.styles.Cells[style].ID
	format, ok := f.parsed[id]
	if !ok {
		code := builtInFormats[id]
		for _, custom := range f.styles.Codes {
			if custom.ID == id {
				code = custom.Code
			}
		}
		if f.parsed == nil {
			f.parsed = map[int]*numberFormat{}
		}
		format = parseNumberFormat(code)
		f.parsed[id] = format
	}
	return format
}
