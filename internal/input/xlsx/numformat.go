package xlsx

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/nfp"
)

// numberFormat is a cell's format code, as far as it bears on the value. The
// zero value is General.
type numberFormat struct {
	sections    []section // for positive, negative and zero, unless they have conditions
	conditional bool
	// aroundText is what the section for text shows before and after it, if anything.
	aroundText [][]byte
}

// section is one of the parts of a format code that semicolons separate.
type section struct {
	operator string // of its condition, if it has one
	operand  float64

	words  string // shown in place of the number
	date   dateParts
	digits digitPattern
}

// builtInFormats gives the code, or one that shows the same parts, of formats that a file names by number
// alone. Those from 27 to 58 vary with the reader's language, so each has only what it shows in Chinese.
var builtInFormats = func() map[int]string {
	codes := map[int]string{}
	for code, ids := range map[string][]int{
		"0": {1}, "0.00": {2}, "#,##0": {3}, "#,##0.00": {4, 39, 40}, "0%": {9}, "0.00%": {10},
		"yyyy-mm-dd":       {14, 15, 30, 31, 71, 72, 81},
		"yyyy-mm-dd hh:mm": {22, 77},
		"yyyy-mm":          {17, 27, 36, 50, 52, 57, 74},
		"mm-dd":            {16, 28, 29, 51, 53, 54, 58, 73},
		"hh:mm":            {18, 20, 32, 34, 55, 75},
		"hh:mm:ss":         {19, 21, 33, 35, 56, 76},
		"mm:ss":            {45, 78},
		"mm:ss.0":          {47, 80},
		"[h]:mm:ss":        {46, 79},
	} {
		for _, id := range ids {
			codes[id] = code
		}
	}
	return codes
}()

func parseNumberFormat(code string) *numberFormat {
	if code == "" || len(code) > 255 || strings.EqualFold(code, "General") {
		return generalFormat
	}
	if code == "BOOLEAN" { // LibreOffice's name for it
		code = `"TRUE";"TRUE";"FALSE"`
	}
	f := &numberFormat{}
	parser := nfp.NumberFormatParser()
	for _, parsed := range parser.Parse(code) {
		if parsed.Type == nfp.TokenSectionText {
			f.aroundText = parseTextSection(parsed.Items)
			continue
		}
		s := parseSection(parsed.Items)
		f.sections = append(f.sections, s)
		f.conditional = f.conditional || s.operator != ""
	}
	return f
}

func parseSection(tokens []nfp.Token) (s section) {
	var shown []nfp.Token
	for _, token := range tokens {
		if token.TType != nfp.TokenTypeCondition {
			shown = append(shown, token)
			continue
		}
		s.operator = "?" // holds for no number, unless it can be read
		if len(token.Parts) != 2 {
			continue
		}
		if operand, err := strconv.ParseFloat(token.Parts[1].Token.TValue, 64); err == nil {
			s.operator, s.operand = token.Parts[0].Token.TValue, operand
		}
	}
	s.words, s.date, s.digits = parseWords(shown), parseDateParts(shown), parseDigitPattern(shown)
	return s
}

func (s *section) holdsFor(n float64) bool {
	switch {
	case s.operator == "":
		return true
	case n < s.operand:
		return strings.Contains(s.operator, "<")
	case n > s.operand:
		return strings.Contains(s.operator, ">")
	}
	return strings.Contains(s.operator, "=")
}

var plainSection = &section{digits: digitPattern{plain: true}}

// sectionFor returns the section that shows a number. ownSign is true if any minus is the section's to show.
func (f *numberFormat) sectionFor(n float64) (s *section, ownSign bool) {
	switch {
	case f.conditional:
		for i := range f.sections {
			// The second of three sections is for negative numbers, unless it says otherwise.
			forNegatives := i == 1 && len(f.sections) > 2 && f.sections[i].operator == ""
			if f.sections[i].holdsFor(n) && (n < 0 || !forNegatives) {
				return &f.sections[i], n < 0
			}
		}
	case len(f.sections) > 1 && n < 0:
		return &f.sections[1], true
	case len(f.sections) > 2 && n == 0:
		return &f.sections[2], false
	case len(f.sections) > 0:
		return &f.sections[0], false
	}
	return plainSection, false
}

// firstDate returns what the format shows of a date, which is nothing if it is not for dates.
func (f *numberFormat) firstDate() dateParts {
	for _, s := range f.sections {
		if s.date.isDate() {
			return s.date
		}
	}
	return dateParts{}
}

// showNumber gives the number as displayed if that says exactly what is stored,
// and otherwise the stored number in its shortest plain form.
func (f *numberFormat) showNumber(n float64) string {
	digits, sign := strconv.FormatFloat(math.Abs(n), 'f', -1, 64), ""
	if n < 0 {
		sign = "-"
	}
	section, ownSign := f.sectionFor(n)
	shown, exact := section.digits.show(digits)
	switch {
	case exact && !ownSign:
		return sign + shown
	case exact && !f.conditional && strings.Contains(shown, "-"): // red or brackets alone would lose the sign
		return shown
	}
	return sign + digits
}

func (f *numberFormat) showText(text []byte) []byte {
	if f.aroundText == nil {
		return text
	}
	return bytes.Join(f.aroundText, text)
}
