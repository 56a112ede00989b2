package xlsx

import (
	"strings"

	"github.com/xuri/nfp"
)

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
