package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"
)

// numberFormat is a cell's format code, as far as it bears on the value. The
// zero value is General.
type numberFormat struct {
	calendar, clock, elapsed bool
	sections                 []digitPattern // for positive, negative and zero; none means the plain number
}

// digitPattern is one section of a format such as 000-0000, 0.00 or 0"ms".
type digitPattern struct {
	plain    bool     // it has an exponent, a fraction or the like, so the stored number is used
	whole    []string // a placeholder ("0" or "#") or "'" and a literal, each
	decimals string   // placeholders
	suffix   string
	grouped  bool
	percents int
	general  bool // General stands in for the placeholders
}

// builtInFormat gives the code, or one of its kind, for formats that a file names by number alone.
func builtInFormat(id int) string {
	switch {
	case id >= 14 && id <= 17, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 54, id == 57, id == 58, id >= 71 && id <= 74, id == 81:
		return "yyyy-mm-dd"
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id == 45, id == 47, id == 55, id == 56, id == 75, id == 76, id == 78, id == 80:
		return "hh:mm:ss"
	}
	return map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 22: "yyyy-mm-dd hh:mm", 77: "yyyy-mm-dd hh:mm",
		39: "#,##0.00", 40: "#,##0.00", 46: "[h]:mm:ss", 79: "[h]:mm:ss",
	}[id]
}

func parseNumberFormat(code string) (f numberFormat) {
	if code == "" || len(code) > 255 || strings.EqualFold(code, "General") {
		return f
	}
	parser := nfp.NumberFormatParser()
	conditional, month := false, false
	for i, section := range parser.Parse(code) {
		for _, token := range section.Items {
			part := strings.ToLower(token.TValue)
			switch {
			case token.TType == nfp.TokenTypeCondition:
				conditional = true
			case i > 0:
			case token.TType == nfp.TokenTypeElapsedDateTimes:
				f.clock, f.elapsed = true, true
			case token.TType != nfp.TokenTypeDateTimes:
			case strings.ContainsAny(part, "hs/"): // "/" is in AM/PM
				f.clock = true
			case strings.HasPrefix(part, "m"):
				month = true // or minutes, beside hours or seconds
			default:
				f.calendar = true
			}
		}
		if section.Type != nfp.TokenSectionText {
			f.sections = append(f.sections, parseDigitPattern(section.Items))
		}
	}
	f.calendar = f.calendar || month && !f.clock
	if conditional {
		f.sections = nil
	}
	return f
}

func parseDigitPattern(tokens []nfp.Token) (p digitPattern) {
	point, digits, afterComma := false, false, false
	literal := func(text string) {
		if point {
			p.suffix += text
		} else {
			p.whole = append(p.whole, "'"+text)
		}
	}
	for _, token := range tokens {
		switch token.TType {
		case nfp.TokenTypeZeroPlaceHolder, nfp.TokenTypeHashPlaceHolder, nfp.TokenTypeDigitalPlaceHolder:
			holders := strings.ReplaceAll(token.TValue, "?", "#")
			digits, afterComma = true, false
			if point {
				p.decimals += holders
				p.plain = p.plain || p.suffix != ""
			} else {
				p.whole = append(p.whole, strings.Split(holders, "")...)
			}
		case nfp.TokenTypeGeneral:
			p.general, digits, point = true, true, true
			p.whole = append(p.whole, "0")
		case nfp.TokenTypeDecimalPoint:
			point = true
		case nfp.TokenTypeThousandsSeparator:
			p.grouped, afterComma = true, true
		case nfp.TokenTypePercent:
			p.percents += len(token.TValue)
			literal(token.TValue)
		case nfp.TokenTypeLiteral:
			// A comma after the digits shows the number in thousands.
			p.plain = p.plain || strings.HasPrefix(token.TValue, ",")
			literal(token.TValue)
		case nfp.TokenTypeCurrencyLanguage:
			for _, part := range token.Parts {
				if part.Token.TType == nfp.TokenSubTypeCurrencyString {
					literal(part.Token.TValue)
				}
			}
		case nfp.TokenTypeColor, nfp.TokenTypeAlignment, nfp.TokenTypeRepeatsChar: // only looks
		default:
			p.plain = true
		}
	}
	p.plain = p.plain || !digits || afterComma
	return p
}

// showNumber gives the number as displayed if that says exactly what is stored,
// and otherwise the stored number in its shortest plain form.
func (f numberFormat) showNumber(n float64) string {
	digits, sign, section := strconv.FormatFloat(math.Abs(n), 'f', -1, 64), "", 0
	switch {
	case len(f.sections) > 1 && n < 0:
		section = 1
	case len(f.sections) > 2 && n == 0:
		section = 2
	}
	if n < 0 {
		sign = "-"
	}
	if len(f.sections) > 0 {
		shown, exact := f.sections[section].show(digits)
		switch {
		case exact && section != 1:
			return sign + shown
		case exact && strings.Contains(shown, "-"): // red or brackets alone would lose the sign
			return shown
		}
	}
	return sign + digits
}

func (p digitPattern) show(digits string) (shown string, exact bool) {
	whole, decimals, _ := strings.Cut(digits, ".")
	for range p.percents {
		decimals += "00"
		whole, decimals = whole+decimals[:2], strings.TrimRight(decimals[2:], "0")
	}
	whole = strings.TrimLeft(whole, "0")
	if p.plain || !p.general && len(decimals) > len(p.decimals) || p.grouped && len(whole) > 3 {
		return "", false
	}
	for least := strings.LastIndexByte(p.decimals, '0') + 1; len(decimals) < least; {
		decimals += "0"
	}
	first := -1 // the placeholder that takes all remaining digits
	for i := len(p.whole) - 1; i >= 0; i-- {
		if p.whole[i][0] != '\'' {
			first = i
		}
	}
	for i := len(p.whole) - 1; i >= 0; i-- {
		switch item := p.whole[i]; {
		case item[0] == '\'':
			shown = item[1:] + shown
		case whole == "":
			shown = strings.Trim(item, "#") + shown
		case i == first:
			shown, whole = whole+shown, ""
		default:
			shown, whole = whole[len(whole)-1:]+shown, whole[:len(whole)-1]
		}
	}
	if decimals != "" {
		shown += "." + decimals
	}
	shown = strings.TrimSpace(shown + p.suffix)
	return shown, whole == "" && strings.ContainsAny(shown, "0123456789")
}

// showDate gives a serial date in ISO 8601, with any part that the format hides but the cell holds.
func (f numberFormat) showDate(serial float64, date1904 bool) (text string, ok bool) {
	const msPerDay, lastDay = 86_400_000, 2_958_465 // 9999-12-31
	if serial < 0 || serial >= lastDay+1 {
		return "", false
	}
	ms := int64(math.Round(serial * msPerDay))
	days, sinceMidnight := int(ms/msPerDay), time.Duration(ms%msPerDay)*time.Millisecond
	if !f.calendar && (f.elapsed || days < 60) {
		return fmt.Sprintf("%02d", ms/3_600_000) + time.Time{}.Add(sinceMidnight).Format(":04:05.999"), true
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case date1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case days < 60:
		days++ // Excel counts a 29 February 1900
	}
	t := epoch.AddDate(0, 0, days).Add(sinceMidnight)
	if sinceMidnight == 0 && (!f.clock || !f.calendar) {
		return t.Format(time.DateOnly), true
	}
	return t.Format("2006-01-02T15:04:05.999"), true
}
