//go:build stack

package input

import (
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// shownCell is a cell that Sluice imports just as it is shown, unlike a number that is shown
// rounded or without its minus. A formula stands in for its value.
type shownCell struct {
	format  string
	value   any
	formula string
}

func shownCells() (cells []shownCell) {
	for _, group := range []struct {
		formats []string
		values  []any
	}{
		{[]string{"General", "@", "0.00"}, []any{"007", " padded ", "one\ntwo", `a<b&"c"`, "配置😀", "=1+1"}},
		{[]string{`@" ms"`}, []any{"007", "配置"}},
		{[]string{"General"}, []any{0, -7, 4.9, 0.30000000000000004, 0.7999999999999999, 107374182400}},
		{[]string{"00000", "000-0000", `0" ms"`, "0%", `"v"0.0`, "0.0#"}, []any{0, 42, 5551234}},
		{[]string{"0.00", "0.00%", `0.00;[Red]\-0.00`, `General"s"`}, []any{1.1, -0.5, 1.1000000000000003}},
		{[]string{`"On";"Minus";"Off"`, `[<1]"low";0.0`, `[=-1]"unlimited";0`, `0;-0;"none"`}, []any{-1, 0, 1, 2}},
		{[]string{`[=1]"是";[=0]"否";General`, `[=1]0" day";0" days"`, `[>1]"high";"minus";"low"`}, []any{0, 1, 2}},
		{[]string{"yyyy-mm-dd"}, []any{61, 36585, 46450, 2958465}},
		{[]string{`yyyy-mm-dd"T"hh:mm:ss`}, []any{46450, 46450.5, 46450.395833333336}},
		{[]string{"hh:mm:ss", "[hh]:mm:ss"}, []any{0, 0.5, 0.75}},
		{[]string{"[hh]:mm:ss"}, []any{1.5, 100.25}},
	} {
		for _, format := range group.formats {
			for _, value := range group.values {
				cells = append(cells, shownCell{format: format, value: value})
			}
		}
	}
	return cells
}

func saveShownCells(t *testing.T, cells []shownCell) string {
	f := excelize.NewFile()
	defer f.Close()
	require.NoError(t, f.SetSheetRow("Sheet1", "A1", &[]any{"app", "env", "key", "value"}))
	for i, c := range cells {
		name := fmt.Sprint("D", i+2)
		require.NoError(t, f.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &[]any{"a", "p", fmt.Sprint("k", i), c.value}))
		if c.formula != "" {
			require.NoError(t, f.SetCellFormula("Sheet1", name, c.formula))
		}
		style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
		require.NoError(t, err)
		require.NoError(t, f.SetCellStyle("Sheet1", name, name, style))
	}
	path := filepath.Join(t.TempDir(), "book.xlsx")
	require.NoError(t, f.SaveAs(path))
	return path
}

// convert has LibreOffice open a workbook and save it through a filter.
func convert(t *testing.T, book, extension, filter string) string {
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "soffice", "-env:UserInstallation=file://"+filepath.Join(dir, "profile"),
		"--headless", "--convert-to", extension+":"+filter, "--outdir", dir, book)
	cmd.Env = append(os.Environ(), "LC_ALL=en_US.UTF-8")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "this test needs Debian's libreoffice-calc-nogui: %s", out)
	return filepath.Join(dir, "book."+extension)
}

func assertImportedAsShown(t *testing.T, book string, cells []shownCell) {
	// The options are a comma, a double quote and UTF-8. Cells are saved as shown.
	file, err := os.Open(convert(t, book, "csv", "Text - txt - csv (StarCalc):44,34,76"))
	require.NoError(t, err)
	defer file.Close()
	shown, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.Len(t, shown, len(cells)+1)

	got := readPath(t, book, sheet.Options{}).clean(t)
	require.Len(t, got, len(cells))
	for i, c := range cells {
		want := shown[i+1][3]
		if lower, isBoolean := map[string]string{"TRUE": "true", "FALSE": "false"}[want]; isBoolean {
			want = lower
		}
		assert.Equal(t, want, got[i][model.FieldValue], "%+v", c)
	}
}

func TestCellsAreThoseThatLibreOfficeShows(t *testing.T) {
	cells := shownCells()
	assertImportedAsShown(t, saveShownCells(t, cells), cells)
}

func TestAWorkbookThatLibreOfficeSavedIsReadAsItShowsIt(t *testing.T) {
	cells := append(shownCells(), shownCell{format: "General", value: true})
	for _, formula := range []string{"0.1+0.2", "1>0", "1<0", `"a"&"b"`, `""`, "60*60"} {
		cells = append(cells, shownCell{format: "General", formula: formula})
	}
	assertImportedAsShown(t, convert(t, saveShownCells(t, cells), "xlsx", "Calc MS Excel 2007 XML"), cells)
}
