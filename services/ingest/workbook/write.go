package workbook

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/input/xlsx"
)

// excelize cannot write a control character, and would escape a finished
// _xHHHH_ escape again. So such an escape travels through it with disguised
// underscores, which write restores. The disguise starts with DEL, and
// a real DEL travels doubled.
const (
	standIn    = '\x7f'
	underscore = "\x7fu"
)

// cellText prepares text for an excelize StreamWriter so that it reads back
// identical. The workbook must be written with write, and all text in
// its streams must come through here.
//
// whole is false if the text is too long for a cell (32,767 UTF-16 units, an
// escaped character taking nine) or is not UTF-8. The cell then holds what fits.
func cellText(text string) (cell string, whole bool) {
	if len(text) <= excelize.TotalCellChars && !strings.Contains(text, "_x") && !strings.ContainsFunc(text, needsCare) {
		return text, true
	}
	var b strings.Builder
	units := 0
	for i, r := range text {
		piece, size := string(r), utf16.RuneLen(r)
		switch {
		case r == standIn:
			piece, size = piece+piece, 2
		case !xlsx.IsXMLChar(r) || r == '_' && startsEscape(text[i:]):
			piece = fmt.Sprintf("%sx%04X%[1]s", underscore, r)
			size = len(piece)
		}
		units += size
		if units > excelize.TotalCellChars {
			return b.String(), false
		}
		b.WriteString(piece)
	}
	return b.String(), utf8.ValidString(text)
}

func needsCare(r rune) bool { return !xlsx.IsXMLChar(r) || r == standIn || r == utf8.RuneError }

// startsEscape does not look for the closing underscore, which the escape of the next character could supply.
func startsEscape(text string) bool {
	return len(text) >= 6 && text[1] == 'x' && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == ""
}

// write streams f to w, where excelize's own Write would first build
// the whole zip in memory. Flush f's stream writers first, and close f after.
// No sheet may pass 4 GiB unzipped.
func write(f *excelize.File, w io.Writer) error {
	f.SetZipWriter(func(io.Writer) excelize.ZipWriter {
		z := zip.NewWriter(w)
		z.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, 3) })
		return workbookZip{z}
	})
	return f.Write(io.Discard)
}

type workbookZip struct{ *zip.Writer }

func (z workbookZip) Create(name string) (io.Writer, error) {
	w, err := z.Writer.Create(name)
	if err == nil && strings.HasPrefix(name, "xl/worksheets/") && strings.HasSuffix(name, ".xml") {
		w = &undisguiser{out: w}
	}
	return w, err
}

type undisguiser struct {
	out     io.Writer
	pending bool // the last byte began a disguise
}

func (u *undisguiser) Write(p []byte) (int, error) {
	if !u.pending && bytes.IndexByte(p, standIn) < 0 {
		return u.out.Write(p)
	}
	plain := make([]byte, 0, len(p))
	for _, c := range p {
		if u.pending && c == underscore[1] {
			c = '_'
		}
		u.pending = !u.pending && c == standIn
		if !u.pending {
			plain = append(plain, c)
		}
	}
	_, err := u.out.Write(plain)
	return len(p), err
}
