package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const encodingExamples = "gbk, gb18030, big5, shift_jis, windows-1252"

// CheckEncoding reports whether name can be used as Options.Encoding or
// Options.DefaultEncoding. The empty name can.
func CheckEncoding(name string) error {
	_, err := lookUpEncoding(name)
	return err
}

func lookUpEncoding(name string) (encoding.Encoding, error) {
	enc, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil || enc == encoding.Replacement {
		return nil, fmt.Errorf("unknown encoding %.40q; use one such as utf-8, utf-16le, %s", name, encodingExamples)
	}
	return enc, nil
}

// charset is the encoding that a text file is read in.
type charset struct {
	name   string
	enc    encoding.Encoding
	marked int64 // the length of the file's byte-order mark
}

func (r *reading) chooseCharset(file *io.SectionReader, head []byte) (charset, error) {
	cs := charset{name: cmp.Or(r.opts.Encoding, r.opts.DefaultEncoding)}
	for mark, name := range map[string]string{"\xef\xbb\xbf": "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"} {
		if bytes.HasPrefix(head, []byte(mark)) {
			cs = charset{name: name, marked: int64(len(mark))}
		}
	}
	var err error
	if cs.enc, err = lookUpEncoding(cs.name); err != nil {
		return cs, refuse("unknown_encoding", "%v", err)
	}
	if cs.marked > 0 || cs.enc == unicode.UTF8 {
		return cs, nil
	}
	// Most legacy encodings accept UTF-8's bytes and make other text of them, with no error.
	var seen nonASCII
	_, err = io.Copy(&seen, transform.NewReader(io.NewSectionReader(file, 0, file.Size()), encoding.UTF8Validator))
	switch invalid := errors.Is(err, encoding.ErrInvalidUTF8); {
	case invalid && r.opts.Encoding == "":
		r.warn("", "the file is not UTF-8, so it is read in the site's default encoding, %s", cs.name)
	case invalid:
	case err != nil:
		return cs, err
	case bool(seen) && r.opts.Encoding == "":
		r.warn("", "the file is valid UTF-8, so it is not read in the site's default encoding; if it is %s, give --encoding %[1]s", cs.name)
		return charset{enc: unicode.UTF8}, nil
	case bool(seen):
		r.warn("", "the file is read as %s, as asked, but it is also valid UTF-8; if its text looks wrong, leave out --encoding", cs.name)
	}
	return cs, nil
}

// nonASCII records whether any byte written to it is beyond ASCII.
type nonASCII bool

func (n *nonASCII) Write(p []byte) (int, error) {
	if !*n && utf8.RuneCount(p) != len(p) {
		*n = true
	}
	return len(p), nil
}

// open returns the file's text from its start.
func (c charset) open(file *io.SectionReader) io.Reader {
	body := io.NewSectionReader(file, c.marked, file.Size()-c.marked)
	if c.enc == unicode.UTF8 {
		return body
	}
	return c.enc.NewDecoder().Reader(body)
}

// valid reports whether text came through decoding whole. Decoders write U+FFFD
// for bytes that they cannot read.
func (c charset) valid(text string) bool {
	if c.enc == unicode.UTF8 {
		return utf8.ValidString(text)
	}
	return !strings.Contains(text, "\uFFFD")
}

func (c charset) refusal() *Refusal {
	switch {
	case c.marked > 0:
		return refuse("bad_encoding", "the file's byte-order mark says %s, but this row is not; save the whole file again as UTF-8", c.name)
	case c.enc == unicode.UTF8:
		return refuse("bad_encoding", "the file is not UTF-8; name its encoding with --encoding (%s, ...), or save it as CSV UTF-8", encodingExamples)
	}
	return refuse("bad_encoding", "the file is not valid %s; name its real encoding with --encoding (utf-8, %s, ...)", c.name, encodingExamples)
}
