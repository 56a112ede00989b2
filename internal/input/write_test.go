package input

import (
	"encoding/csv"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/ingest/workbook"
)

const formSheet = "configs"

// awkwardRows have values built from everything that some layer treats specially.
func awkwardRows() (rows []sheet.Row, cells [][model.NumFields]string) {
	pieces := []string{
		"", " ", "\t", "\r", "\n", "\r\n", "\x00", "\x01", "\x7f", "\x7fu", "\uFFFE", "\uFFFD", "\uFEFF", "_", "_x000D_", "_x005F_", "x0041_", "_x0041", "_xD83D_",
		"'", "=1+1", "-Xmx2g", "+", "@", `"`, ",", "<&>", "]]>", "#FIX", "#FIX ", "#KEEP", "007", "1e3", "你好", "😀",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		value := pieces[i%len(pieces)]
		for range min(i/len(pieces), random.IntN(4)) {
			value += pieces[random.IntN(len(pieces))]
		}
		rows = append(rows, sheet.Row{Number: i + 2, Cells: [model.NumFields]string{"a", "p", "k", value, value}})
		cells = append(cells, rows[i].Cells)
	}
	return rows, cells
}

func fixIt(t *testing.T, rows ...sheet.Row) string {
	t.Helper()
	var out strings.Builder
	dir := t.TempDir()
	f, err := workbook.NewFixIt(&out, []model.Field{model.FieldApp, model.FieldEnv, model.FieldKey, model.FieldValue, model.FieldDescription}, dir,
		catalog.English)
	require.NoError(t, err)
	for _, row := range rows {
		if !row.Has[model.FieldKey] { // the row was written out in the test, and has every column
			row.Has = [model.NumFields]bool{true, true, true, true, true}
		}
		require.NoError(t, f.Add(new(row.Change()), model.Message{Text: "the reason"}))
	}
	require.NoError(t, f.Close())
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
	return out.String()
}

func open(t *testing.T, workbook string) *excelize.File {
	t.Helper()
	f, err := excelize.OpenReader(strings.NewReader(workbook))
	require.NoError(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func TestFixItReadsBackIdentical(t *testing.T) {
	rows, want := awkwardRows()
	got := read(t, fixIt(t, rows...), sheet.Options{})
	assert.Equal(t, want, got.clean(t))
	assert.Empty(t, got.warnings)
}

func TestFixItRowsFailUntilCorrected(t *testing.T) {
	rows := read(t, head+"a,p,hosts,x,y\na,p,short\na,p,fine,1\n", sheet.Options{}).rows
	longest := strings.Repeat("😀", excelize.TotalCellChars/2) + "x"
	rows = append(rows,
		sheet.Row{Sheet: "Prod", Number: 7, Cells: [model.NumFields]string{"a", "p", "whole", "v"}, Faults: []model.Fault{{Code: "about_the_row"}}},
		sheet.Row{Cells: [model.NumFields]string{"a", "p", "fits", longest}},
		sheet.Row{Cells: [model.NumFields]string{"a", "p", "long", longest + "x"}})
	workbook := fixIt(t, rows...)
	lines := read(t, workbook, sheet.Options{}).lines(t)
	assert.Equal(t, []string{"2 hosts=x,y !value:not_fixed", "3 short= !value:not_fixed", "4 fine=1", "5 whole=v !value:not_fixed", "6 fits=" + longest}, lines[:5])
	assert.True(t, strings.HasSuffix(lines[5], "!value:not_fixed"))

	f := open(t, workbook)
	shown, err := f.GetRows(formSheet)
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "p", "whole", "#FIX v", "", `sheet "Prod", row 7`, "the reason"}, shown[4])
	require.NoError(t, f.SetCellStr(formSheet, "D2", "x,y"))
	corrected, err := f.WriteToBuffer()
	require.NoError(t, err)
	assert.Equal(t, "2 hosts=x,y", read(t, corrected.String(), sheet.Options{}).lines(t)[0])
}

func TestFixItKeepsAnAbsentColumnAbsent(t *testing.T) {
	without := read(t, head+"a,p,k,v\n", sheet.Options{}).rows[0]
	with := read(t, "app,env,key,value,description\na,p,l,w,\n", sheet.Options{}).rows[0]
	got := read(t, fixIt(t, without, with), sheet.Options{})
	assert.Equal(t, [][model.NumFields]string{without.Cells, with.Cells}, got.clean(t))
	assert.Equal(t, without.Has, got.rows[0].Has)
	assert.Equal(t, with.Has, got.rows[1].Has)
}

type fullDisk struct{}

var errFull = errors.New("no space")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorsAreReported(t *testing.T) {
	assert.ErrorIs(t, workbook.WriteTemplate(fullDisk{}, catalog.English), errFull)
	_, err := workbook.NewFixIt(fullDisk{}, []model.Field{model.FieldKey, model.FieldValue}, t.TempDir()+"/absent", catalog.English)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestDefusedCSVReadsBackIdentical(t *testing.T) {
	rows, want := awkwardRows()
	var out strings.Builder
	w := csv.NewWriter(&out)
	require.NoError(t, w.Write([]string{"app", "env", "key", "value", "description", sheet.DefusedMarker}))
	for _, row := range rows {
		cell := sheet.Defuse(row.Cells[model.FieldValue])
		require.NotRegexp(t, "^[=+@\t\r-]", cell)
		require.NoError(t, w.Write([]string{"a", "p", "k", cell, cell, ""}))
	}
	w.Flush()
	got := read(t, out.String(), sheet.Options{})
	assert.Equal(t, want, got.clean(t))
	assert.Empty(t, got.warnings)
}

func TestTemplate(t *testing.T) {
	var out strings.Builder
	require.NoError(t, workbook.WriteTemplate(&out, catalog.English))
	assert.Equal(t, []string{"no_rows"}, read(t, out.String(), sheet.Options{}).refusal(t))

	f := open(t, out.String())
	panes, err := f.GetPanes(formSheet)
	require.NoError(t, err)
	assert.True(t, panes.Freeze)
	id, err := f.GetColStyle(formSheet, "D")
	require.NoError(t, err)
	style, err := f.GetStyle(id)
	require.NoError(t, err)
	assert.Equal(t, 49, style.NumFmt, "text")
	validations, err := f.GetDataValidations(formSheet)
	require.NoError(t, err)
	lists := map[string]string{}
	for _, v := range validations {
		if v.Type == "list" {
			lists[v.Sqref[:1]] = v.Formula1
		}
	}
	assert.Equal(t, map[string]string{"F": `"true,false"`, "G": `"true,false"`, "H": `"set,delete"`}, lists)

	require.NoError(t, f.SetSheetRow(formSheet, "A2", &[]string{"a", "p", "k", "007"}))
	filled, err := f.WriteToBuffer()
	require.NoError(t, err)
	got := read(t, filled.String(), sheet.Options{})
	assert.Equal(t, []string{"2 k=007"}, got.lines(t))
	assert.NotContains(t, got.rows[0].Has, false)
	assert.Empty(t, got.warnings)
}

func TestExamplesAgree(t *testing.T) {
	text := readPath(t, "../../examples/configs.csv", sheet.Options{})
	workbook := readPath(t, "../../examples/configs.xlsx", sheet.Options{})
	assert.Equal(t, text.clean(t), workbook.clean(t))
	assert.Contains(t, text.lines(t), "2 pool.size=30")
	assert.Empty(t, append(text.warnings, workbook.warnings...))
}
