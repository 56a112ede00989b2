package xlsx

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// IsXMLChar reports whether XML can hold a character.
func IsXMLChar(r rune) bool {
	return r >= ' ' && utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF || r == '\t' || r == '\n' || r == '\r'
}

// validText reports whether XML allows the text. Entities and "<" are plain
// text where parsed is false.
func validText(text []byte, parsed bool) bool {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case !needsLook[c]:
		case c >= utf8.RuneSelf || c < ' ':
			r, size := utf8.DecodeRune(text[i:])
			if !IsXMLChar(r) || r == utf8.RuneError && size == 1 {
				return false
			}
			i += size - 1
		case c == '&' && parsed:
			r, size := entityCharacter(text[i:])
			if !IsXMLChar(r) {
				return false
			}
			i += size - 1
		case c == '<' && parsed, c == '>' && bytes.HasSuffix(text[:i], []byte("]]")):
			return false
		}
	}
	return true
}

// entityCharacter reads the character that text starts with, or gives 0. Some Java
// libraries write an emoji as two entities, one for each half of its UTF-16 form.
func entityCharacter(text []byte) (r rune, size int) {
	r, size = entity(text)
	if !utf16.IsSurrogate(r) {
		return r, size
	}
	low, lowSize := entity(text[size:])
	r = utf16.DecodeRune(r, low)
	if r == utf8.RuneError {
		return 0, 0
	}
	return r, size + lowSize
}

var namedEntities = map[string]rune{"&amp": '&', "&lt": '<', "&gt": '>', "&quot": '"', "&apos": '\''}

// entity reads the entity that text starts with, or gives 0.
func entity(text []byte) (r rune, size int) {
	name, _, closed := bytes.Cut(text, []byte(";"))
	if !closed {
		return 0, 0
	}
	digits, numeric := bytes.CutPrefix(name, []byte("&#"))
	if !numeric {
		return namedEntities[string(name)], len(name) + 1
	}
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 21)
	if err != nil {
		return 0, 0
	}
	return rune(code), len(name) + 1
}

// appendUnescaped appends text that validText has passed, with its entities expanded.
func appendUnescaped(to, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '&')
		if at < 0 {
			return appendLines(to, text)
		}
		r, size := entityCharacter(text[at:])
		to = utf8.AppendRune(appendLines(to, text[:at]), r)
		text = text[at+size:]
	}
}

// appendLines appends text with each line end as LF, which is how XML defines one that is not escaped.
func appendLines(to, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return append(to, text...)
		}
		to = append(append(to, text[:at]...), '\n')
		text = bytes.TrimPrefix(text[at+1:], []byte("\n"))
	}
}
