package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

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
	unreadable = &model.Fault{Code: "unreadable_cell",
		Message: "the cell's content is not stored in a form that can be read exactly; " + asText}
)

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
		Cells []struct {
			ID int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	parsed map[int]numberFormat // by format id
}

// show turns a cell's stored value into the text that is imported.
func (f *cellFormats) show(m mark, stored string) (string, *model.Fault) {
	switch m.kind {
	case textCell:
		return stored, nil
	case formulaTextCell:
		return decodeEscapes(stored), nil
	case errorCell:
		return stored, errorValue
	case noResultCell:
		return "", noResult
	case boolCell:
		if b, err := strconv.ParseBool(strings.TrimSpace(stored)); err == nil {
			return strconv.FormatBool(b), nil
		}
	case dateCell:
		if !f.of(m.style).clock {
			stored = midnight.ReplaceAllString(stored, "")
		}
		return stored, nil
	case numberCell:
		if m.formula && f.uncalculated && stored == "0" {
			return "", noResult
		}
		return f.showNumber(m, stored)
	}
	return stored, unreadable
}

var midnight = regexp.MustCompile(`T00:00:00(\.0*)?Z?$`)

func (f *cellFormats) showNumber(m mark, stored string) (string, *model.Fault) {
	n, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return stored, unreadable
	}
	if math.Abs(n) >= 1e15 {
		return stored, longNumber
	}
	format := f.of(m.style)
	if format.calendar || format.clock {
		text, ok := format.showDate(n, f.date1904)
		if !ok {
			return stored, badDate
		}
		return text, nil
	}
	if m.formula {
		// Digits past the 15th are the noise of binary arithmetic: =0.1+0.2 is 0.3 in every spreadsheet.
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64)
	}
	return format.showNumber(n), nil
}

func (f *cellFormats) of(style int) numberFormat {
	if style >= len(f.styles.Cells) {
		return numberFormat{}
	}
	id := f.styles.Cells[style].ID
	format, ok := f.parsed[id]
	if !ok {
		code := builtInFormat(id)
		for _, custom := range f.styles.Codes {
			if custom.ID == id {
				code = custom.Code
			}
		}
		if f.parsed == nil {
			f.parsed = map[int]numberFormat{}
		}
		format = parseNumberFormat(code)
		f.parsed[id] = format
	}
	return format
}

var escapeRun = regexp.MustCompile(`(?:_x[[:xdigit:]]{4}_)+`)

// decodeEscapes reads _xHHHH_, which excelize does for all text but formula results.
func decodeEscapes(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapeRun.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[7:] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
