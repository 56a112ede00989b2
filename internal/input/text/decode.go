package text

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// Decode returns the whole text of a file, in the encoding that Read would choose. The caller bounds the file's size.
func Decode(file *io.SectionReader, r *sheet.Reading) (string, error) {
	cs, err := chooseCharset(file, r)
	if err != nil {
		return "", err
	}
	var decoded strings.Builder
	if _, err := io.Copy(&decoded, cs.open(file)); err != nil {
		return "", err
	}
	number := 0
	for line := range strings.Lines(decoded.String()) {
		number++
		if !cs.valid(line) {
			refusal := cs.refusal().At("", number)
			refusal.Faults[0].Message = strings.Replace(refusal.Faults[0].Message, "CSV UTF-8", "UTF-8", 1)
			return "", refusal
		}
	}
	return decoded.String(), nil
}

// Exact returns a file that is to be kept byte for byte, so it must be UTF-8. Only an encoding that is named converts it.
func Exact(file *io.SectionReader, r *sheet.Reading) (string, error) {
	if r.Encoding != "" {
		return Decode(file, r)
	}
	content, err := io.ReadAll(fromStart(file))
	if err == nil && (!utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0) {
		err = model.RefuseInput("bad_encoding.whole", "a whole file must be UTF-8 text; save it so, or give --encoding to have it converted")
	}
	return string(content), err
}
