package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"strconv"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"
)

const sheetPart = "xl/worksheets/sheet1.xml"

// xlsxWriter has excelize build a workbook that holds only the header, and splices
// the rows into its sheet on the way to the zip. excelize's own stream writer boxes
// every cell, goes through a temporary file and silently alters some text.
type xlsxWriter struct {
	Layout
	zip        *zip.Writer
	frame      *frame
	sheet      io.Writer
	cellStarts []string // for each column, its cells' start tag as far as the row number
	buf        []byte
	rows       int
	size       int64
}

func newXLSX(out io.Writer, layout Layout) *xlsxWriter {
	w := &xlsxWriter{Layout: layout, zip: zip.NewWriter(out)}
	w.zip.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, 3) })
	for i := range layout.Columns {
		name, _ := excelize.ColumnNumberToName(i + 1) // the registry bounds the columns
		w.cellStarts = append(w.cellStarts, `<c r="`+name)
	}
	return w
}

func (w *xlsxWriter) start(first *Page) (err error) {
	if w.frame, err = newFrame(w.Layout, first); err != nil {
		return err
	}
	parts, head, _, err := w.frame.render(0)
	if err != nil {
		return err
	}
	// Tools that sniff a file's type expect these first.
	if err := w.copyParts(parts, true); err != nil {
		return err
	}
	w.buf = append(w.buf, head...)
	w.sheet, err = w.zip.Create(sheetPart)
	return err
}

func (w *xlsxWriter) copyParts(parts *zip.Reader, leading bool) error {
	for _, part := range parts.File {
		if part.Name != sheetPart && leading == (part.Name == "[Content_Types].xml" || part.Name == "_rels/.rels") {
			if err := w.zip.Copy(part); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *xlsxWriter) Write(page *Page) error {
	if w.frame == nil {
		if err := w.start(page); err != nil {
			return err
		}
	}
	var digits [20]byte
	for row := range page.Rows() {
		w.rows++
		number := strconv.AppendInt(digits[:0], int64(w.rows+1), 10)
		buf := append(append(append(w.buf, `<row r="`...), number...), `">`...)
		for i := range w.Columns {
			cell := page.Cell(row, i)
			if len(cell) == 0 {
				continue
			}
			if !fitsCell(cell) {
				return Unfit("cell_too_long", "the {column} of row {row} is longer than the 32,767 characters that an xlsx cell holds; "+
					"export as CSV, or leave that field out", "column", strconv.Quote(w.Columns[i].Title), "row", w.rows)
			}
			buf = w.frame.styles.appendCell(append(append(buf, w.cellStarts[i]...), number...), w.Columns[i].Type, cell)
		}
		w.buf = append(buf, `</row>`...)
		if len(w.buf) >= flushBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *xlsxWriter) flush() error {
	w.size += int64(len(w.buf))
	if w.size >= math.MaxUint32 {
		return Unfit("sheet_too_large",
			"the sheet passes 4 GiB, which spreadsheets cannot open; export as CSV, or ask for fewer rows or fields")
	}
	_, err := w.sheet.Write(w.buf)
	w.buf = w.buf[:0]
	return err
}

func (w *xlsxWriter) Close(truncated bool) error {
	if truncated {
		if err := w.frame.markTruncated(w.Title, w.rows); err != nil {
			return err
		}
	}
	parts, _, tail, err := w.frame.render(w.rows)
	if err != nil {
		return err
	}
	w.buf = append(w.buf, tail...)
	if err := w.flush(); err != nil {
		return err
	}
	return errors.Join(w.copyParts(parts, false), w.zip.Close())
}

// splitSheet cuts a workbook's sheet where further rows would go.
func splitSheet(parts *zip.Reader) (head, tail []byte, err error) {
	text, err := fs.ReadFile(parts, sheetPart)
	if err != nil {
		return nil, nil, err
	}
	at := bytes.LastIndex(text, []byte("</sheetData>"))
	if at < 0 {
		return nil, nil, errors.New("excelize wrote a sheet without sheetData")
	}
	return text[:at], text[at:], nil
}
