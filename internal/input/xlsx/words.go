package xlsx

import (
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/nfp"
)

// parseWords returns what a section such as "on" shows in place of any number, or "".
// TRUE and FALSE are given as a boolean cell's are, since that is how LibreOffice stores one.
func parseWords(tokens []nfp.Token) string {
	var shown strings.Builder
	for _, token := range tokens {
		switch token.TType {
		case nfp.TokenTypeLiteral:
			shown.WriteString(token.TValue)
		case nfp.TokenTypeColor, nfp.TokenTypeAlignment: // only looks
		default:
			return ""
		}
	}
	words := strings.TrimSpace(shown.String())
	switch {
	case words == "TRUE", words == "FALSE":
		return strings.ToLower(words)
	case slices.Contains(strings.Fields(words), "-"), !strings.ContainsFunc(words, isWordCharacter):
		return "" // an accountant's dash for zero, perhaps with its currency
	}
	return words
}

func isWordCharacter(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.So) }

// parseTextSection returns what a section such as @" ms" shows before and after the text, or nil if that is nothing.
func parseTextSection(tokens []nfp.Token) [][]byte {
	around, adds := [][]byte{nil}, false
	for _, token := range tokens {
		switch token.TType {
		case nfp.TokenTypeTextPlaceHolder:
			around = append(around, nil)
		case nfp.TokenTypeLiteral:
			last := len(around) - 1
			around[last] = append(around[last], token.TValue...)
			adds = adds || strings.TrimSpace(token.TValue) != ""
		case nfp.TokenTypeColor, nfp.TokenTypeAlignment, nfp.TokenTypeRepeatsChar: // only looks
		default:
			return nil
		}
	}
	if !adds || len(around) != 2 {
		return nil
	}
	return around
}
