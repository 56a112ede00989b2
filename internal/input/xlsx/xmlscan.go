package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/input/sheet"
)

// xmlScanner checks that XML is well formed and hands over its tags, without
// allocating. encoding/xml takes many times as long, and bounds neither a token nor the nesting.
type xmlScanner struct {
	tokens *bufio.Scanner
	tagAt  int    // where markup starts in the current token
	open   []byte // the names of the open elements, end to end
	starts []int  // where each begins in open
	rooted bool
	err    error

	offset int64  // bytes consumed
	text   []byte // before the tag, entities not expanded
	cdata  []byte // the content of the markup, if it is a CDATA section
	name   []byte // without its prefix; empty for a comment and the like
	attrs  []xmlAttr
	opens  bool
	closes bool // both are set for <empty/>
}

type xmlAttr struct{ name, value []byte }

const maxXMLDepth = 100

var errMalformed = errors.New("malformed XML")

func newXMLScanner(r io.Reader) *xmlScanner {
	s := &xmlScanner{tokens: sheet.NewRowScanner(r)}
	s.tokens.Split(s.split)
	return s
}

// split cuts the input after each piece of markup.
func (s *xmlScanner) split(data []byte, atEOF bool) (int, []byte, error) {
	s.tagAt = bytes.IndexByte(data, '<')
	if s.tagAt >= 0 {
		if n := markupLength(data[s.tagAt:]); n > 0 {
			return s.tagAt + n, data[:s.tagAt+n], nil
		}
		if atEOF {
			return 0, nil, errMalformed
		}
	}
	return 0, nil, nil
}

var specialMarkup = [...][2]string{{"<?", "?>"}, {"<!--", "-->"}, {"<![CDATA[", "]]>"}}

// markupLength returns 0 if the markup does not end within data.
func markupLength(data []byte) int {
	if len(data) > 1 && (data[1] == '?' || data[1] == '!') {
		for _, m := range specialMarkup {
			if rest, ok := bytes.CutPrefix(data, []byte(m[0])); ok {
				if n := bytes.Index(rest, []byte(m[1])); n >= 0 {
					return len(m[0]) + n + len(m[1])
				}
				return 0
			}
		}
	}
	for i := 1; i < len(data); i++ {
		b := data[i]
		if !delimits[b] {
			continue
		}
		if b == '>' {
			return i + 1
		}
		for i++; i < len(data) && data[i] != b; { // to the closing quote
			i++
		}
	}
	return 0
}

// Classes of bytes, as tables because these loops see every byte of a workbook.
var (
	delimits  = byteClass(`>"'`)
	inName    = byteClass("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789:-.")
	needsLook = func() [256]bool {
		class := byteClass("&<>")
		for b := range class {
			class[b] = class[b] || b < ' ' || b >= utf8.RuneSelf
		}
		return class
	}()
)

func byteClass(members string) (class [256]bool) {
	for _, b := range []byte(members) {
		class[b] = true
	}
	return class
}

// scan moves to the next piece of markup. When it returns false, err is nil
// only if the document was whole.
func (s *xmlScanner) scan() bool {
	if !s.tokens.Scan() {
		s.err = s.tokens.Err()
		if s.err == nil && (!s.rooted || len(s.starts) > 0) {
			s.err = errMalformed
		}
		return false
	}
	token := s.tokens.Bytes()
	s.offset += int64(len(token))
	s.text, s.cdata, s.name, s.attrs = token[:s.tagAt], nil, nil, s.attrs[:0]
	s.opens, s.closes = false, false
	if len(s.text) > 0 && !validText(s.text, true) || !s.markup(token[s.tagAt:]) {
		s.err = errMalformed
	}
	return s.err == nil
}

func (s *xmlScanner) markup(tag []byte) bool {
	body := tag[1 : len(tag)-1]
	switch {
	case len(body) == 0:
		return false
	case body[0] == '?':
		return true
	case body[0] == '!':
		if data, ok := bytes.CutPrefix(body, []byte("![CDATA[")); ok {
			s.cdata = data[:len(data)-2]
			return validText(s.cdata, false)
		}
		return bytes.HasPrefix(body, []byte("!--")) // no workbook has a DOCTYPE
	case body[0] == '/':
		name, rest := cutName(body[1:])
		last := len(s.starts) - 1
		if last < 0 || len(skipSpace(rest)) > 0 || !bytes.Equal(name, s.open[s.starts[last]:]) {
			return false
		}
		s.open, s.starts = s.open[:s.starts[last]], s.starts[:last]
		s.name, s.closes = localName(name), true
		return true
	}
	s.closes = body[len(body)-1] == '/'
	if s.closes {
		body = body[:len(body)-1]
	}
	name, rest := cutName(body)
	if !s.closes {
		s.starts = append(s.starts, len(s.open))
		s.open = append(s.open, name...)
	}
	s.name, s.opens, s.rooted = localName(name), true, true
	return len(name) > 0 && len(name) < 256 && len(s.starts) <= maxXMLDepth && s.attributes(rest)
}

func (s *xmlScanner) attributes(rest []byte) bool {
	for rest = skipSpace(rest); len(rest) > 0; rest = skipSpace(rest) {
		var name []byte
		name, rest = cutName(rest)
		if rest = skipSpace(rest); len(name) == 0 || len(rest) == 0 || rest[0] != '=' {
			return false
		}
		if rest = skipSpace(rest[1:]); len(rest) == 0 || rest[0] != '"' && rest[0] != '\'' {
			return false
		}
		end := 1
		for end < len(rest) && rest[end] != rest[0] {
			end++
		}
		if end == len(rest) || !validText(rest[1:end], true) {
			return false
		}
		s.attrs = append(s.attrs, xmlAttr{name, rest[1:end]})
		rest = rest[end+1:]
	}
	return true
}

// attr returns the value of the current tag's attribute, or nil.
func (s *xmlScanner) attr(name string) []byte {
	for _, a := range s.attrs {
		if string(a.name) == name {
			return a.value
		}
	}
	return nil
}

// appendText appends the characters that came with the current markup.
func (s *xmlScanner) appendText(to []byte) []byte {
	to = appendUnescaped(to, s.text)
	if len(s.cdata) > 0 {
		to = appendLines(to, s.cdata)
	}
	return to
}

func cutName(b []byte) (name, rest []byte) {
	i := 0
	for i < len(b) && inName[b[i]] && b[0] >= 'A' { // a name starts with a letter or "_"
		i++
	}
	return b[:i], b[i:]
}

func localName(name []byte) []byte {
	for i, c := range name {
		if c == ':' {
			return name[i+1:]
		}
	}
	return name
}

func skipSpace(b []byte) []byte {
	for len(b) > 0 && (b[0] == ' ' || b[0] == '\n' || b[0] == '\r' || b[0] == '\t') {
		b = b[1:]
	}
	return b
}
