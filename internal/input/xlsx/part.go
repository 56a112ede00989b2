package xlsx

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// walkPart calls visit for all markup of a part, and reads it to its checksum.
func walkPart(ctx context.Context, part *zip.File, visit func(*xmlScanner) error) error {
	r, err := openPart(part)
	if err != nil {
		return err
	}
	defer r.Close()
	s := newXMLScanner(r)
	for n := 0; s.scan(); n++ {
		if n%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := visit(s); err != nil {
			return err
		}
	}
	return s.err
}

type openedPart struct {
	io.Reader
	io.Closer
}

// openPart gives a part's XML as UTF-8.
func openPart(part *zip.File) (io.ReadCloser, error) {
	raw, err := part.Open()
	if err != nil {
		return nil, err
	}
	const declarationBytes = 256
	buffered := bufio.NewReaderSize(raw, declarationBytes)
	start, err := buffered.Peek(declarationBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, raw.Close())
	}
	charset, err := encodingOf(start)
	if err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	if charset == unicode.UTF8 {
		return openedPart{buffered, raw}, nil
	}
	return openedPart{transform.NewReader(buffered, transform.Chain(charset.NewDecoder(), spoilUndecoded)), raw}, nil
}

// A decoder puts U+FFFD for bytes that it cannot read. As NUL, they make the XML malformed instead of changing a value.
var spoilUndecoded = runes.Map(func(r rune) rune {
	if r == utf8.RuneError {
		return 0
	}
	return r
})

var declaredEncoding = regexp.MustCompile(`^<\?xml\s[^>]*\bencoding\s*=\s*["']([^"']+)["']`)

// encodingOf goes by a document's first bytes, and then by its declaration.
func encodingOf(start []byte) (encoding.Encoding, error) {
	switch {
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("<\x00")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case bytes.HasPrefix(start, []byte("\xfe\xff")), bytes.HasPrefix(start, []byte("\x00<")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil
	}
	declared := declaredEncoding.FindSubmatch(start)
	// A declaration that could be read byte by byte is not in UTF-16, though .NET often says so.
	if declared == nil || strings.HasPrefix(strings.ToLower(string(declared[1])), "utf-16") {
		return unicode.UTF8, nil
	}
	return htmlindex.Get(string(declared[1]))
}
