package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// frame is a workbook with everything but its data rows. It lives in memory, so it needs no Close.
type frame struct {
	file    *excelize.File
	name    string
	columns int
	styles  styles
}

// styles holds, for each way to show a cell, the end of the cell's start tag.
type styles struct {
	text, date, dateTime string
	// decimals is indexed by the digits after the point.
	decimals [maxDigits + 1]string
}

func newFrame(layout Layout, sample *Page) (*frame, error) {
	f := &frame{file: excelize.NewFile(), name: sheetName(layout.Title), columns: len(layout.Columns)}
	faults := []error{
		f.file.SetSheetName("Sheet1", f.name),
		f.file.SetDocProps(&excelize.DocProperties{Title: layout.Title, Creator: "Sluice"}),
		f.file.SetPanes(f.name, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
	}
	style := func(s excelize.Style) int {
		id, err := f.file.NewStyle(&s)
		faults = append(faults, err)
		return id
	}
	number := func(format string) string {
		return fmt.Sprintf(`" s="%d"><v>`, style(excelize.Style{CustomNumFmt: &format}))
	}
	// The Text format keeps a cell text when someone edits it.
	text := style(excelize.Style{NumFmt: 49})
	f.styles.text = fmt.Sprintf(`" s="%d" t="inlineStr"><is>`, text)
	f.styles.date = number("yyyy-mm-dd")
	f.styles.dateTime = number("yyyy-mm-dd hh:mm:ss")
	for n := range f.styles.decimals {
		f.styles.decimals[n] = number(strings.TrimSuffix("0."+strings.Repeat("0", n), "."))
	}
	header := style(excelize.Style{
		NumFmt: 49, Font: &excelize.Font{Bold: true},
		Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"DDE6F0"}},
	})
	for i, c := range layout.Columns {
		name, _ := excelize.ColumnNumberToName(i + 1)
		if c.Type == Text {
			faults = append(faults, f.file.SetColStyle(f.name, name, text))
		}
		faults = append(faults,
			f.file.SetColWidth(f.name, name, name, columnWidth(c, sample, i)),
			f.file.SetCellStr(f.name, name+"1", c.Title),
			f.file.SetCellStyle(f.name, name+"1", name+"1", header))
	}
	return f, errors.Join(faults...)
}

// markTruncated says on the sheet's tab that it is cut. A row or a second sheet would be taken for data.
func (f *frame) markTruncated(title string, rows int) error {
	old := f.name
	f.name = sheetName("TRUNCATED 已截断 " + title)
	return errors.Join(f.file.SetSheetName(old, f.name), f.file.SetDocProps(&excelize.DocProperties{
		Title: title + " (truncated)", Creator: "Sluice", Description: fmt.Sprintf("Truncated at %d rows; more matched.", rows),
	}))
}

// render returns the workbook's parts, and its sheet's XML before and after that many data rows.
func (f *frame) render(rows int) (parts *zip.Reader, head, tail []byte, err error) {
	corner, _ := excelize.CoordinatesToCellName(f.columns, rows+1)
	// The sheet's dimension is written before its rows, when their number is not yet known.
	// Leave it out, because some readers would believe a wrong one.
	if err := errors.Join(f.file.AutoFilter(f.name, "A1:"+corner, nil), f.file.SetSheetDimension(f.name, "")); err != nil {
		return nil, nil, nil, err
	}
	zipped, err := f.file.WriteToBuffer()
	if err != nil {
		return nil, nil, nil, err
	}
	if parts, err = zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len())); err != nil {
		return nil, nil, nil, err
	}
	head, tail, err = splitSheet(parts)
	return parts, head, tail, err
}

// sheetName makes a title fit the rules for a sheet's name.
func sheetName(title string) string {
	name := strings.Map(func(r rune) rune {
		if r < ' ' || r > 0xFFFF || strings.ContainsRune(`:\/?*[]'`, r) {
			return ' '
		}
		return r
	}, title)
	name = strings.TrimSpace(fmt.Sprintf("%.31s", name))
	if strings.EqualFold(name, "History") { // Excel reserves it
		name = ""
	}
	return cmp.Or(name, "Report")
}

// columnWidth is in characters. A number that is wider than its column shows as
// ###, so numbers get room to grow past the sample.
func columnWidth(c Column, sample *Page, column int) float64 {
	widest := 0
	for row := range min(sample.Rows(), sampleRows) {
		widest = max(widest, displayWidth(sample.Cell(row, column)))
	}
	switch {
	case c.Type.Numeric():
		widest = max(widest+3, 10)
	case c.Type == Date:
		widest = 10
	case c.Type == DateTime:
		widest = 19
	}
	const filterButton = 3
	return float64(min(max(widest, displayWidth([]byte(c.Title))+filterButton, 8)+2, 60))
}

// displayWidth counts a Chinese character as two, and stops once the answer no longer matters.
func displayWidth(text []byte) (n int) {
	for len(text) > 0 && n < 60 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		n++
		if r >= firstCJK {
			n++
		}
	}
	return n
}
