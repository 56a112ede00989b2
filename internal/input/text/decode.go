package text

import (
	"io"
	"strings"

	"github.com/sluice/sluice/internal/input/sheet"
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
