package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/signintech/gopdf"

	"github.com/sluice/sluice/internal/model"
)

// MaxPDFRows is the most rows that a PDF may have. The caller enforces it.
const MaxPDFRows = 10_000

// gopdf keeps the whole document in memory, so its pieces of text, their bytes and its pages are limited.
const (
	maxPDFPieces = 250_000
	maxPDFBytes  = 8 << 20
	maxPDFPages  = 2_000
)

// Lengths are in points. The page is A4 landscape, or wider if the columns need it.
const (
	fontSize   = 8.0
	lineHeight = 11.0
	padding    = 3.0
	margin     = 32.0
	a4Width    = 842.0
	pageHeight = 595.0
	tableTop   = margin + 14
	tableEnd   = pageHeight - margin - 6
	// A text column is never squeezed below this.
	narrowest = 70.0
	// A title may wrap to this many lines.
	headerLines = 20
)

type pdfWriter struct {
	Layout
	typesetter
	out         io.Writer
	title       string
	header      [][]string // the lines of each column's title
	widths      []float64
	pageWidth   float64
	y, firstRow float64 // where the next row starts, and where a page's first does
	rows, pages int
}

func newPDF(out io.Writer, layout Layout) (*pdfWriter, error) {
	fonts, err := layout.Fonts()
	w := &pdfWriter{Layout: layout, out: out}
	w.typesetter = typesetter{pdf: &gopdf.GoPdf{}, fonts: fonts, glyphs: map[rune]glyph{}, embedded: map[int]bool{}, current: -1}
	return w, err
}

func (w *pdfWriter) start(sample *Page) error {
	var missing rune
	w.title, missing = w.prepare(w.Title)
	if missing != 0 {
		return w.noGlyph(missing, model.Say("pdf_part.title", "the report's title"))
	}
	titles := make([]string, len(w.Columns))
	wanted := make([]float64, len(w.Columns))
	for i, c := range w.Columns {
		titles[i], missing = w.prepare(c.Title)
		if missing != 0 {
			return w.noGlyph(missing, model.Say("pdf_part.column", "the title {title}", "title", strconv.Quote(c.Title)))
		}
		wanted[i] = w.measure(titles[i])
		for row := range min(sample.Rows(), sampleRows) {
			text, _ := w.prepare(fmt.Sprintf("%.200s", sample.Cell(row, i)))
			wanted[i] = max(wanted[i], w.measure(text))
		}
		// Later rows may be longer than the sample's.
		wanted[i] += 2*padding + 2*fontSize
	}
	w.widths, w.pageWidth = shareWidth(w.Columns, wanted)
	for i, title := range titles {
		w.header = append(w.header, w.wrap(title, w.widths[i]-2*padding))
		if len(w.header[i]) > headerLines {
			return Unfit("pdf_title_too_long",
				"the title {title} is too long to head a PDF's column; shorten it, or export fewer fields",
				"title", strconv.Quote(w.Columns[i].Title))
		}
	}
	w.pdf.Start(gopdf.Config{PageSize: gopdf.Rect{W: w.pageWidth, H: pageHeight}})
	w.pdf.SetInfo(gopdf.PdfInfo{Title: w.Title, Creator: "Sluice", CreationDate: time.Now()})
	return w.newPage()
}

// shareWidth gives each column what it wants, cutting down the widest text columns
// until the table fits. Numbers and dates are never squeezed.
func shareWidth(columns []Column, wanted []float64) (widths []float64, pageWidth float64) {
	const room = a4Width - 2*margin
	for limit := room; ; limit -= 2 {
		widths = slices.Clone(wanted)
		total := 0.0
		for i, c := range columns {
			if c.Type == Text {
				widths[i] = min(widths[i], limit)
			}
			total += widths[i]
		}
		if total <= room || limit <= narrowest {
			for i := range widths {
				widths[i] *= max(room/total, 1)
			}
			return widths, max(total, room) + 2*margin
		}
	}
}

func (w *pdfWriter) newPage() error {
	w.pdf.AddPage()
	w.pages++
	w.pdf.SetLineWidth(0.3)
	w.pdf.SetStrokeColor(170, 178, 188)
	lines := tallest(w.header)
	w.pdf.SetFillColor(221, 230, 240)
	w.pdf.RectFromUpperLeftWithStyle(margin, tableTop, w.pageWidth-2*margin, float64(lines)*lineHeight+padding, "F")
	w.pdf.SetFillColor(0, 0, 0)
	number, _ := w.prepare(fmt.Sprintf("- %d -", w.pages))
	w.y = tableTop
	err := errors.Join(
		w.draw(margin, margin+6, w.title),
		w.draw((w.pageWidth-w.measure(number))/2, pageHeight-margin+10, number),
		w.drawRowLines(w.header, 0, lines))
	w.firstRow = w.y
	return err
}

func tallest(cells [][]string) (lines int) {
	for _, cell := range cells {
		lines = max(lines, len(cell))
	}
	return lines
}

// drawRowLines draws some lines of a row, and a rule under them.
func (w *pdfWriter) drawRowLines(cells [][]string, from, to int) error {
	left := margin
	for i, cell := range cells {
		for n := from; n < min(to, len(cell)); n++ {
			x := left + padding
			if w.Columns[i].Type.Numeric() {
				x = left + w.widths[i] - padding - w.measure(cell[n])
			}
			if err := w.draw(x, w.y+float64(n-from+1)*lineHeight-1, cell[n]); err != nil {
				return err
			}
		}
		left += w.widths[i]
	}
	w.y += float64(to-from)*lineHeight + padding
	w.pdf.Line(margin, w.y, w.pageWidth-margin, w.y)
	return nil
}

func linesBelow(y float64) int { return int((tableEnd - y - padding) / lineHeight) }

// row draws a row. Only one that is taller than a page is split.
func (w *pdfWriter) row(cells [][]string) error {
	lines := tallest(cells)
	for from := 0; from < lines; {
		if room := linesBelow(w.y); room < 1 || lines-from > room && lines <= linesBelow(w.firstRow) {
			if err := w.newPage(); err != nil {
				return err
			}
		}
		to := min(lines, from+linesBelow(w.y))
		if err := w.drawRowLines(cells, from, to); err != nil {
			return err
		}
		from = to
		if w.piecesDrawn > maxPDFPieces || w.bytesDrawn > maxPDFBytes || w.pages > maxPDFPages {
			return Unfit("pdf_too_large", "by row {row} the PDF passes a limit (2,000 pages, 250,000 lines in cells or 8 MiB of text); "+
				"export as xlsx or CSV, or ask for fewer rows or fields", "row", w.rows)
		}
	}
	return nil
}

func (w *pdfWriter) Write(page *Page) error {
	if w.widths == nil {
		if err := w.start(page); err != nil {
			return err
		}
	}
	cells := make([][]string, len(w.Columns))
	for row := range page.Rows() {
		w.rows++
		for i, c := range w.Columns {
			text, missing := w.prepare(string(page.Cell(row, i)))
			if missing != 0 {
				return w.noGlyph(missing, model.Say("pdf_part.cell", "the {column} of row {row}",
					"column", strconv.Quote(c.Title), "row", w.rows))
			}
			cells[i] = w.wrap(text, w.widths[i]-2*padding)
		}
		if err := w.row(cells); err != nil {
			return err
		}
	}
	return nil
}

func (w *pdfWriter) Close(truncated bool) error {
	note := w.Language.Sayf("pdf_rows", "Rows: {count}", "count", w.rows)
	if truncated {
		note = w.Language.Sayf("pdf_rows.cut", "Rows: {count}. Cut at maxRows: more rows match.", "count", w.rows)
	}
	note, _ = w.prepare(note)
	if err := w.draw(margin, pageHeight-margin+10, note); err != nil {
		return err
	}
	// gopdf drops write errors, and a bufio.Writer remembers them.
	out := bufio.NewWriterSize(w.out, flushBytes)
	_, err := w.pdf.WriteTo(out)
	return errors.Join(err, out.Flush())
}
