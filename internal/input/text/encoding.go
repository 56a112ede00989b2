package text

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	htmlcharset "golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

const encodingExamples = "gbk, gb18030, big5, shift_jis, windows-1252"

// CheckEncoding reports whether a file can be read in the named encoding. The empty name is UTF-8.
func CheckEncoding(name string) error {
	_, err := lookUpCharset(name)
	return err
}

// charset is the encoding that a text file is read in.
type charset struct {
	name string
	encoding.Encoding
	// marked is true if the file's byte-order mark chose it.
	marked bool
}

func lookUpCharset(name string) (charset, error) {
	enc, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil || enc == encoding.Replacement {
		return charset{}, model.Say("unknown_encoding",
			"unknown encoding {encoding}; use one such as utf-8, utf-16le, {examples}",
			"encoding", model.Quote(name, 40), "examples", encodingExamples)
	}
	return charset{name: name, Encoding: enc}, nil
}

// chooseCharset takes the file's byte-order mark, else the encoding that was asked
// for, else UTF-8. The site's default encoding applies only to a file that is not UTF-8.
func chooseCharset(file *io.SectionReader, r *sheet.Reading) (charset, error) {
	start, err := io.ReadAll(io.LimitReader(fromStart(file), 3))
	if err != nil {
		return charset{}, err
	}
	_, name, marked := htmlcharset.DetermineEncoding(start, "")
	if !marked {
		name = cmp.Or(r.Encoding, r.DefaultEncoding)
	}
	cs, err := lookUpCharset(name)
	if err != nil {
		return cs, &model.Refusal{Faults: []model.Fault{model.MessageOf(err).In("")}}
	}
	cs.marked = marked
	if marked || cs.Encoding == unicode.UTF8 {
		return cs, nil
	}
	// Most legacy encodings accept UTF-8's bytes and make other text of them, with no error.
	var beyondASCII nonASCII
	_, err = io.Copy(&beyondASCII, transform.NewReader(fromStart(file), encoding.UTF8Validator))
	isUTF8, asked := err == nil, r.Encoding != ""
	switch {
	case !isUTF8 && !errors.Is(err, encoding.ErrInvalidUTF8):
		return cs, err
	case !isUTF8 && !asked:
		r.Warn("", "encoding_chosen.default", "the file is not UTF-8, so it is read in the site's default encoding, {encoding}",
			"encoding", name)
	case isUTF8 && bool(beyondASCII) && asked:
		r.Warn("", "encoding_chosen.asked",
			"the file is read as {encoding}, as asked, but it is also valid UTF-8; if its text looks wrong, leave out --encoding",
			"encoding", name)
	case isUTF8 && bool(beyondASCII):
		r.Warn("", "encoding_chosen.utf8",
			"the file is valid UTF-8, so it is not read in the site's default encoding; if it is {encoding}, give --encoding {encoding}",
			"encoding", name)
		return lookUpCharset("")
	}
	return cs, nil
}

// nonASCII records whether any byte written to it is beyond ASCII.
type nonASCII bool

func (n *nonASCII) Write(p []byte) (int, error) {
	*n = *n || utf8.RuneCount(p) != len(p)
	return len(p), nil
}

// open returns the file's text from its start.
func (c charset) open(file *io.SectionReader) io.Reader {
	var decoder transform.Transformer = c.NewDecoder()
	if c.Encoding == unicode.UTF8 {
		decoder = transform.Nop // its own decoder would hide bad bytes behind U+FFFD, which UTF-8 text may really hold
	}
	return transform.NewReader(fromStart(file), unicode.BOMOverride(decoder))
}

// valid reports whether text came through decoding whole.
func (c charset) valid(text string) bool {
	if c.Encoding == unicode.UTF8 {
		return utf8.ValidString(text)
	}
	return !strings.Contains(text, "\uFFFD")
}

func (c charset) refusal() *model.Refusal {
	switch {
	case c.marked:
		return model.RefuseInput("bad_encoding.mark",
			"the file's byte-order mark says {encoding}, but this row is not; save the whole file again as UTF-8", "encoding", c.name)
	case c.Encoding == unicode.UTF8:
		return model.RefuseInput("bad_encoding",
			"the file is not UTF-8; name its encoding with --encoding ({examples}, ...), or save it as CSV UTF-8",
			"examples", encodingExamples)
	}
	return model.RefuseInput("bad_encoding.named",
		"the file is not valid {encoding}; name its real encoding with --encoding (utf-8, {examples}, ...)",
		"encoding", c.name, "examples", encodingExamples)
}
