package table

import (
	"bytes"
	"io"

	"github.com/sluice/sluice/internal/input/sheet"
)

// csvWriter stands in for encoding/csv, which with CRLF line ends drops a lone CR
// from a cell and turns LF into CRLF.
type csvWriter struct {
	Layout
	out io.Writer
	buf []byte
}

func newCSV(out io.Writer, layout Layout) *csvWriter {
	// Without the byte-order mark, Excel reads the file in the system's code page.
	w := &csvWriter{Layout: layout, out: out, buf: []byte("\ufeff")}
	for _, c := range layout.Columns {
		w.buf = append(appendCSVText(w.buf, []byte(c.Title)), ',')
	}
	w.endRow(0, sheet.DefusedMarker)
	return w
}

func (w *csvWriter) Write(page *Page) error {
	for row := range page.Rows() {
		start := len(w.buf)
		for i := range w.Columns {
			cell := page.Cell(row, i)
			if w.Columns[i].Type == Text {
				w.buf = append(appendCSVText(w.buf, cell), ',')
			} else {
				w.buf = append(append(w.buf, cell...), ',')
			}
		}
		w.endRow(start, "")
		if len(w.buf) >= flushBytes {
			if err := w.Close(false); err != nil {
				return err
			}
		}
	}
	return nil
}

// endRow finishes a row whose every cell is followed by a comma.
func (w *csvWriter) endRow(start int, marker string) {
	if w.Importable {
		w.buf = append(w.buf, marker...)
	} else {
		w.buf = w.buf[:len(w.buf)-1]
		if len(w.buf) == start {
			w.buf = append(w.buf, `""`...) // readers skip an empty line
		}
	}
	w.buf = append(w.buf, '\r', '\n')
}

// Close only flushes.
func (w *csvWriter) Close(bool) error {
	_, err := w.out.Write(w.buf)
	w.buf = w.buf[:0]
	return err
}

var (
	// Semicolons and tabs split cells in some locales.
	csvQuoted = byteSet("\",;\t\r\n")
	// A cell that starts with none of these is left alone by sheet.Defuse.
	csvSuspect = byteSet("=+-@\t\r'")
)

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

func appendCSVText(buf, cell []byte) []byte {
	if len(cell) > 0 && csvSuspect[cell[0]] {
		cell = []byte(sheet.Defuse(string(cell)))
	}
	for _, c := range cell {
		if csvQuoted[c] {
			return append(append(append(buf, '"'), bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))...), '"')
		}
	}
	return append(buf, cell...)
}
