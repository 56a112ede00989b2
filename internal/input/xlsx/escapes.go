package xlsx

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf16"
)

var escapeRun = regexp.MustCompile(`(?:_x[[:xdigit:]]{4}_)+`)

// decodeEscapes reads each _xHHHH_ as a UTF-16 unit. exact is false if one is half of a pair.
func decodeEscapes(text []byte) (decoded []byte, exact bool) {
	if !bytes.Contains(text, []byte("_x")) {
		return text, true
	}
	exact = true
	decoded = escapeRun.ReplaceAllFunc(text, func(run []byte) []byte {
		var units []uint16
		for escape := range slices.Chunk(run, len("_x0000_")) {
			unit, _ := strconv.ParseUint(string(escape[2:6]), 16, 16)
			units = append(units, uint16(unit))
		}
		characters := utf16.Decode(units)
		exact = exact && slices.Equal(utf16.Encode(characters), units)
		return []byte(string(characters))
	})
	return decoded, exact
}
