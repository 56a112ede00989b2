package table

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/image/font/gofont/goregular"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/internal/input"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// The property tests try the same cases each time, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

// latinOnly is the same on every system.
func latinOnly() (*Fonts, error) {
	f := &Fonts{}
	return f, f.add("latin", goregular.TTF)
}

func layoutOf(types ...Type) Layout {
	layout := Layout{Title: "Test", Fonts: latinOnly}
	for i, t := range types {
		layout.Columns = append(layout.Columns, Column{fmt.Sprint("c", i), t})
	}
	return layout
}

// write sends the rows in pages of two.
func write(format string, out io.Writer, layout Layout, rows ...[]string) error {
	w, err := NewWriter(format, out, layout)
	if err != nil {
		return err
	}
	page := NewPage(len(layout.Columns))
	for _, cells := range rows {
		row := page.AddRow()
		for column, cell := range cells {
			start := len(page.Data)
			page.Data = append(page.Data, cell...)
			page.Set(row, column, start)
		}
		if row == 1 {
			if err := w.Write(page); err != nil {
				return err
			}
			page.Reset()
		}
	}
	if err := w.Write(page); err != nil {
		return err
	}
	return w.Close(false)
}

func TestCSVDefusesTextButNotNumbers(t *testing.T) {
	var out bytes.Buffer
	layout := layoutOf(Text, Decimal)
	layout.Columns[1].Title = "=金额"
	require.NoError(t, write(events.FormatCSV, &out, layout,
		[]string{"=1+1", "-1.50"}, []string{"-Xmx2g", ""}, []string{"'x", "0"}, []string{"a;=b", "1"}, []string{"a\"\rb\n", "2"}, []string{"\t@x", "3"}))
	assert.Equal(t, "\ufeffc0,'=金额\r\n'=1+1,-1.50\r\n'-Xmx2g,\r\n'x,0\r\n\"a;=b\",1\r\n\"a\"\"\rb\n\",2\r\n\"'\t@x\",3\r\n", out.String())

	out.Reset()
	require.NoError(t, write(events.FormatCSV, &out, layoutOf(Text), []string{""}))
	assert.Equal(t, "\ufeffc0\r\n\"\"\r\n", out.String(), "an empty row is not an empty line")
}

func TestAnyTextReadsBackAsAnImport(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"=", "-", "'", "\"", ",", ";", "\r", "\n", "\t", " ", "_x", "000D", "_x0041_", "_", "\x00", "\x01", "\x7f", "<", "&", "]]>", "华", "😀", "\uffff", "\ufffd", "\ufeff", "007"})
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(awkward, awkward, rapid.StringN(0, 3, -1)), 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	layout := Layout{Importable: true, Columns: []Column{{"app", Text}, {"env", Text}, {"key", Text}, {"value", Text}}}
	path := filepath.Join(t.TempDir(), "export")
	rapid.Check(t, func(rt *rapid.T) {
		values := rapid.SliceOfN(text, 1, 30).Draw(rt, "values")
		var rows [][]string
		for _, value := range values {
			rows = append(rows, []string{"a", "e", "k.1", value})
		}
		var out bytes.Buffer
		require.NoError(rt, write(rapid.SampledFrom([]string{events.FormatCSV, events.FormatXLSX}).Draw(rt, "format"), &out, layout, rows...))
		require.NoError(rt, os.WriteFile(path, out.Bytes(), 0o600))
		var got []string
		warnings, err := input.ReadFile(t.Context(), path, sheet.Options{}, func(row *model.Change) error {
			require.Empty(rt, row.Faults)
			got = append(got, row.Text(model.FieldValue))
			return nil
		})
		require.NoError(rt, err)
		require.Empty(rt, warnings)
		require.Equal(rt, values, got)
	})
}

func TestXLSXKeepsEveryValueExact(t *testing.T) {
	const number, text = excelize.CellTypeUnset, excelize.CellTypeInlineString
	cases := []struct {
		kind        Type
		cell, shown string
		stored      excelize.CellType
	}{
		{Text, "=1+1", "=1+1", text},
		{Text, "007", "007", text},
		{Integer, "-123456789012345", "-123456789012345", number},
		{Integer, "1234567890123456", "1234567890123456", text},
		{Decimal, "1.50", "1.50", number},
		{Decimal, "1.500000000000000000", "1.500000000000000", number},
		{Decimal, "12345678901234.56", "12345678901234.56", text},
		{Float, "0.25", "0.25", number},
		{Boolean, "true", "TRUE", excelize.CellTypeBool},
		{Boolean, "false", "FALSE", excelize.CellTypeBool},
		{Date, "2025-01-31", "2025-01-31", number},
		{Date, "1900-02-28", "1900-02-28", text},
		{DateTime, "2025-01-31 23:59:59", "2025-01-31 23:59:59", number},
		{DateTime, "1969-07-20 20:17:40", "1969-07-20 20:17:40", number},
	}
	layout, row := Layout{Title: "销售 [1/2]"}, []string{}
	for _, c := range cases {
		layout.Columns, row = append(layout.Columns, Column{"标题", c.kind}), append(row, c.cell)
	}
	var out bytes.Buffer
	require.NoError(t, write(events.FormatXLSX, &out, layout, row, row, row))
	book, err := excelize.OpenReader(&out)
	require.NoError(t, err)
	defer book.Close()
	name := book.GetSheetName(0)
	assert.Equal(t, "销售  1 2", name)
	for i, c := range cases {
		at, _ := excelize.CoordinatesToCellName(i+1, 4)
		shown, _ := book.GetCellValue(name, at)
		stored, _ := book.GetCellType(name, at)
		formula, _ := book.GetCellFormula(name, at)
		width, _ := book.GetColWidth(name, at[:1])
		assert.Equal(t, []any{c.shown, c.stored, ""}, []any{shown, stored, formula}, c.cell)
		assert.Greater(t, width, float64(len(c.shown)), "the width for %s", c.cell)
	}
	panes, err := book.GetPanes(name)
	require.NoError(t, err)
	assert.True(t, panes.Freeze && panes.YSplit == 1, "the header is frozen")
	require.Len(t, book.GetDefinedName(), 1)
	assert.Contains(t, book.GetDefinedName()[0].RefersTo, "$A$1:$N$4", "the filter covers every row")
}

func TestXLSXNeverCutsACell(t *testing.T) {
	require.NoError(t, write(events.FormatXLSX, io.Discard, layoutOf(Text), []string{strings.Repeat("华", 32767)}))
	for _, long := range []string{strings.Repeat("a", 32768), strings.Repeat("😀", 16384)} {
		err := write(events.FormatXLSX, io.Discard, layoutOf(Text), []string{"a"}, []string{"b"}, []string{long})
		require.ErrorAs(t, err, new(*model.Refusal))
		assert.Regexp(t, `"c0" of row 3 .* export as CSV`, err.Error())
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("the disk is full")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFailedWriteIsAnError(t *testing.T) {
	for format := range MediaTypes {
		var whole bytes.Buffer
		require.NoError(t, write(format, &whole, layoutOf(Text), []string{"some text"}))
		for _, room := range []int{0, whole.Len() * 9 / 10} {
			assert.ErrorIs(t, write(format, &fullDisk{room}, layoutOf(Text), []string{"some text"}), errFull, "%s with room for %d bytes", format, room)
		}
	}
}

func TestPDFNamesAMissingGlyph(t *testing.T) {
	require.NoError(t, write(events.FormatPDF, io.Discard, layoutOf(Text), []string{"zero\u200bwidth\x01\tand\r\nbreaks"}))
	err := write(events.FormatPDF, io.Discard, layoutOf(Text), []string{"a"}, []string{"b"}, []string{"华"})
	require.ErrorAs(t, err, new(*model.Refusal))
	assert.Regexp(t, `"c0" of row 3 has the character U\+534E.*SLUICE_PDF_FONTS`, err.Error())
}

func TestPDFIsBoundedByItsText(t *testing.T) {
	err := write(events.FormatPDF, io.Discard, layoutOf(Text), []string{strings.Repeat("\n", 128<<10)})
	assert.ErrorContains(t, err, "by row 1 the PDF passes a limit")
}

func TestWrappingLosesNothingAndFits(t *testing.T) {
	w, err := newPDF(io.Discard, layoutOf(Text))
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		text, _ := w.prepare(rapid.StringMatching(`[iWm \n]{0,200}`).Draw(t, "text"))
		limit := rapid.Float64Range(2*fontSize, 200).Draw(t, "limit")
		lines := w.wrap(text, limit)
		require.Equal(t, strings.ReplaceAll(text, "\n", ""), strings.Join(lines, ""))
		for _, line := range lines {
			require.LessOrEqual(t, w.measure(line), limit+0.02)
		}
	})
}

func TestABadFontNamesTheSetting(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string][]byte{
		"empty": {}, "text": []byte("not a font at all"), "cut": goregular.TTF[:300], "postscript": []byte("OTTO0000"),
		"collection": []byte("ttcf\x00\x01\x00\x00\x00\x00\x00\x01\x7f\x00\x00\x00"),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	for _, name := range []string{"empty", "text", "cut", "postscript", "collection", "absent"} {
		_, err := LoadFonts([]string{filepath.Join(dir, name)})
		assert.ErrorContains(t, err, "SLUICE_PDF_FONTS", name)
	}
}
