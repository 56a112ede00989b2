package flat

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const propertySpace = " \t\f"

// parseProperties reads Java's format with Spring Boot's additions: #--- between documents, and key[]=a,b for a list.
func parseProperties(text string, out *collector) error {
	lines := lineReader{rest: withLF(text)}
	var comments []string
	// separator is the line of a #--- that no key has followed yet, or 0.
	separator := 0
	for lines.more() {
		whole := lines.next()
		line := strings.TrimLeft(whole, propertySpace)
		switch {
		case line == "":
			comments = nil
		case isSeparator(whole, comments):
			separator, comments = lines.number, nil
		case line[0] == '#' || line[0] == '!':
			if separator > 0 && len(out.entries) > 0 {
				out.warn(separator, "separator_ignored",
					"a comment follows this separator, so the document goes on, as it does in Spring; to start another, move the comment")
			}
			separator, comments = 0, append(comments, line)
		default:
			if separator > 0 {
				out.endDocument()
				separator = 0
			}
			entry := Entry{Line: lines.number, Comment: describe(comments)}
			comments = nil
			if err := addProperty(joinContinued(line, &lines), entry, out); err != nil {
				return err
			}
		}
	}
	return nil
}

// isSeparator is false directly under a comment with the same mark, where Spring takes the line for more comment.
func isSeparator(line string, comments []string) bool {
	line = strings.TrimRight(line, propertySpace)
	if line != "#---" && line != "!---" {
		return false
	}
	return len(comments) == 0 || comments[len(comments)-1][0] != line[0]
}

// joinContinued adds the next line for as long as a line ends in a backslash that is not itself escaped.
func joinContinued(line string, lines *lineReader) string {
	var joined strings.Builder
	for (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 {
		joined.WriteString(line[:len(line)-1])
		line = strings.TrimLeft(lines.next(), propertySpace)
	}
	joined.WriteString(line)
	return joined.String()
}

func addProperty(line string, entry Entry, out *collector) error {
	rawKey, rawValue := cutUnescaped(line, "=:"+propertySpace)
	rawValue = strings.TrimLeft(rawValue, propertySpace)
	if strings.HasPrefix(rawValue, "=") || strings.HasPrefix(rawValue, ":") {
		rawValue = strings.TrimLeft(rawValue[1:], propertySpace)
	}
	key, ok := unescapeProperty(rawKey)
	if !ok {
		return badEscape(entry.Line)
	}
	list, isList := strings.CutSuffix(rawKey, "[]")
	if !isList || strings.HasSuffix(list, `\`) {
		entry.Key = key
		return addValue(rawValue, entry, out)
	}
	for i := 0; i == 0 || rawValue != ""; i++ {
		item, rest := cutUnescaped(rawValue, ",")
		entry.Key = fmt.Sprintf("%s[%d]", strings.TrimSuffix(key, "[]"), i)
		if err := addValue(strings.TrimLeft(item, propertySpace), entry, out); err != nil {
			return err
		}
		rawValue = strings.TrimPrefix(rest, ",")
	}
	return nil
}

func addValue(raw string, entry Entry, out *collector) error {
	value, ok := unescapeProperty(raw)
	if !ok {
		return badEscape(entry.Line)
	}
	entry.Value = value
	return out.add(entry)
}

// cutUnescaped cuts text before the first of stops that no backslash escapes.
func cutUnescaped(text, stops string) (before, rest string) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(stops, text[i]) >= 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func badEscape(line int) error {
	return refuse(line, "bad_syntax.escape", `a \u is not followed by the four hex digits of a whole character; write \\ for a backslash`)
}

var propertyEscapes = map[byte]byte{'t': '\t', 'n': '\n', 'r': '\r', 'f': '\f'}

func unescapeProperty(raw string) (text string, ok bool) {
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(raw, `\`)
		out.WriteString(before)
		if after == "" {
			return out.String(), true
		}
		if after[0] == 'u' {
			character, rest, ok := cutCharacter(raw[len(before):])
			if !ok {
				return "", false
			}
			out.WriteRune(character)
			raw = rest
			continue
		}
		escaped, special := propertyEscapes[after[0]]
		if !special {
			escaped = after[0]
		}
		out.WriteByte(escaped)
		raw = after[1:]
	}
}

// cutCharacter reads \uXXXX, or two of them that make a surrogate pair.
func cutCharacter(raw string) (character rune, rest string, ok bool) {
	first, rest, ok := cutUnit(raw)
	if !ok || !utf16.IsSurrogate(first) {
		return first, rest, ok
	}
	second, rest, ok := cutUnit(rest)
	character = utf16.DecodeRune(first, second)
	return character, rest, ok && character != utf8.RuneError
}

func cutUnit(raw string) (unit rune, rest string, ok bool) {
	digits, found := strings.CutPrefix(raw, `\u`)
	if !found || len(digits) < 4 {
		return 0, "", false
	}
	number, err := strconv.ParseUint(digits[:4], 16, 16)
	return rune(number), digits[4:], err == nil
}
