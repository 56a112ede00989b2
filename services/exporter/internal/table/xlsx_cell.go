package table

import (
	"bytes"
	"fmt"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// maxDigits is how many significant digits a spreadsheet keeps of a number.
const maxDigits = 15

// appendCell finishes a cell whose start tag is open. A number or a date that a
// spreadsheet could not keep exactly is written as text.
func (s *styles) appendCell(buf []byte, t Type, cell []byte) []byte {
	const end = `</v></c>`
	switch t {
	case Integer, Decimal:
		whole, fraction, _ := bytes.Cut(bytes.TrimLeft(cell, "-0"), []byte("."))
		if len(whole)+len(bytes.TrimRight(fraction, "0")) <= maxDigits {
			return append(append(append(buf, s.decimals[min(len(fraction), maxDigits)]...), cell...), end...)
		}
	case Float:
		return append(append(append(buf, `"><v>`...), cell...), end...)
	case Boolean:
		if cell[0] == 't' {
			return append(buf, `" t="b"><v>1`+end...)
		}
		return append(buf, `" t="b"><v>0`+end...)
	case Date, DateTime:
		at, _, _ := ParseTime(cell)
		// Spreadsheets disagree about the days before March 1900.
		if days := at.Unix()/86400 + 25569; t == Date && days > 61 {
			return append(strconv.AppendInt(append(buf, s.date...), days, 10), end...)
		} else if days > 61 {
			serial := float64(at.UnixMilli()+25569*86400e3) / 86400e3
			return append(strconv.AppendFloat(append(buf, s.dateTime...), serial, 'f', -1, 64), end...)
		}
	}
	buf = append(buf, s.text...)
	if cell[0] <= ' ' || cell[len(cell)-1] <= ' ' {
		buf = append(buf, `<t xml:space="preserve">`...)
	} else {
		buf = append(buf, `<t>`...)
	}
	return append(appendXMLText(buf, cell), `</t></is></c>`...)
}

func fitsCell(cell []byte) bool {
	return len(cell) <= excelize.TotalCellChars || len(utf16.Encode(bytes.Runes(cell))) <= excelize.TotalCellChars
}

// xmlSuspect has the bytes that may need an escape. 0xEF starts U+FFFE and U+FFFF.
var xmlSuspect = func() [256]bool {
	set := byteSet("<>&_\xEF")
	for c := range ' ' {
		set[c] = c != '\t' && c != '\n'
	}
	return set
}()

// appendXMLText escapes for XML, and writes what XML cannot hold as _xHHHH_.
func appendXMLText(buf, text []byte) []byte {
	done := 0
	for i, c := range text {
		if !xmlSuspect[c] {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		switch {
		case c == '<' || c == '>' || c == '&' || c == '\r':
			buf = append(strconv.AppendInt(append(append(buf, text[done:i]...), "&#"...), int64(c), 10), ';')
		case c < ' ' || r == 0xFFFE || r == 0xFFFF || c == '_' && looksEscaped(text[i:]):
			buf = fmt.Appendf(append(buf, text[done:i]...), "_x%04X_", r)
		default:
			continue
		}
		done = i + size
	}
	return append(buf, text[done:]...)
}

// looksEscaped does not ask for the closing underscore, which the next character's escape could supply.
func looksEscaped(text []byte) bool {
	return len(text) >= 6 && text[1] == 'x' && len(bytes.Trim(text[2:6], "0123456789abcdefABCDEF")) == 0
}

// ParseTime reads a Date or a DateTime, with a space or a T, as if it were in UTC.
// rest is what follows it, such as an offset. It is several times faster than time.Parse.
func ParseTime(text []byte) (t time.Time, rest []byte, ok bool) {
	number := func(from, to int) (n int) {
		for _, c := range text[from:to] {
			ok = ok && c >= '0' && c <= '9'
			n = n*10 + int(c-'0')
		}
		return n
	}
	if ok = len(text) >= 10 && text[4] == '-' && text[7] == '-'; !ok {
		return t, nil, false
	}
	year, month, day := number(0, 4), number(5, 7), number(8, 10)
	hour, minute, second, nanos, end := 0, 0, 0, 0, 10
	if len(text) >= 19 && (text[10] == ' ' || text[10] == 'T') && text[13] == ':' && text[16] == ':' {
		hour, minute, second, end = number(11, 13), number(14, 16), number(17, 19), 19
		if len(text) > 20 && text[19] == '.' {
			end++
			for unit := 100_000_000; end < len(text) && text[end] >= '0' && text[end] <= '9'; end, unit = end+1, unit/10 {
				nanos += unit * int(text[end]-'0')
			}
		}
	}
	t = time.Date(year, time.Month(month), day, hour, minute, second, nanos, time.UTC)
	return t, text[end:], ok && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || t.Day() == day) && hour < 24 && minute < 60 &&
		second < 60
}
