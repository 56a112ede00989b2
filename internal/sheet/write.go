package sheet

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
)

// standIn takes the place of the underscores in an _xHHHH_ escape until
// WriteWorkbook restores them. excelize cannot write a control character, and
// would escape a finished escape again.
const standIn = '\x7f'

// CellText prepares text for an excelize StreamWriter so that it reads back
// identical. The workbook must be written with WriteWorkbook, and all text in
// its streams must come through here.
//
// whole is false if the text is too long for a cell (32,767 UTF-16 units, an
// escaped character taking seven) or is not UTF-8. The cell then holds what fits.
func CellText(text string) (cell string, whole bool) {
	if len(text) <= excelize.TotalCellChars && !strings.Contains(text, "_x") && !strings.ContainsFunc(text, needsCare) {
		return text, true
	}
	var b strings.Builder
	units := 0
	for i, r := range text {
		escaped := !xmlChar(r) || r == standIn || r == '_' && startsEscape(text[i:])
		if escaped {
			units += 7
		} else {
			units += utf16.RuneLen(r)
		}
		switch {
		case units > excelize.TotalCellChars:
			return b.String(), false
		case escaped:
			fmt.Fprintf(&b, "%cx%04X%[1]c", standIn, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String(), utf8.ValidString(text)
}

func needsCare(r rune) bool { return !xmlChar(r) || r == standIn || r == utf8.RuneError }

// startsEscape does not look for the closing underscore, which the escape of the next character could supply.
func startsEscape(text string) bool {
	return len(text) >= 6 && text[1] == 'x' && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == ""
}

// WriteWorkbook streams f to w, where excelize's own Write would first build
// the whole zip in memory. Flush f's stream writers first, and close f after.
// No sheet may pass 4 GiB unzipped.
func WriteWorkbook(f *excelize.File, w io.Writer) error {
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
		w = underscoreRestorer{w}
	}
	return w, err
}

type underscoreRestorer struct{ io.Writer }

func (u underscoreRestorer) Write(p []byte) (int, error) {
	if bytes.IndexByte(p, standIn) >= 0 {
		p = bytes.ReplaceAll(p, []byte{standIn}, []byte{'_'})
	}
	return u.Writer.Write(p)
}
