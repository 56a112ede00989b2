//go:build stack

package input

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/ingest/workbook"
)

// touchy are values that a spreadsheet changes, unless their cells are text.
var touchy = []string{"007", "1.10", "1e3", "2025-01-31", "TRUE", "=1+1", " padded ", "one\ntwo", "12345678901234567890", "配置😀", ""}

// resave has LibreOffice open some workbooks and save them again, and returns where each now is.
func resave(t *testing.T, books ...[]byte) (paths []string) {
	dir, out := t.TempDir(), t.TempDir()
	args := []string{"-env:UserInstallation=file://" + t.TempDir(), "--headless", "--convert-to", "xlsx", "--outdir", out}
	for i, book := range books {
		name := string(rune('a'+i)) + ".xlsx"
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), book, 0o600))
		args, paths = append(args, filepath.Join(dir, name)), append(paths, filepath.Join(out, name))
	}
	output, err := exec.CommandContext(t.Context(), "soffice", args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return paths
}

func filledTemplate(t *testing.T, language catalog.Language) []byte {
	var empty bytes.Buffer
	require.NoError(t, workbook.WriteTemplate(&empty, language))
	book, err := excelize.OpenReader(&empty)
	require.NoError(t, err)
	defer book.Close()
	for i, value := range touchy {
		cell, _ := excelize.CoordinatesToCellName(1, i+2)
		require.NoError(t, book.SetSheetRow("configs", cell, &[]string{"shop", "prod", "key" + cell, value, "", "是"}))
	}
	filled, err := book.WriteToBuffer()
	require.NoError(t, err)
	return filled.Bytes()
}

// fixItWorkbook has a last row that is still to be corrected.
func fixItWorkbook(t *testing.T, language catalog.Language) []byte {
	var out bytes.Buffer
	columns := []model.Field{model.FieldApp, model.FieldEnv, model.FieldKey, model.FieldValue, model.FieldDescription}
	book, err := workbook.NewFixIt(&out, columns, t.TempDir(), language)
	require.NoError(t, err)
	for i, value := range append(touchy[:len(touchy):len(touchy)], "wrong") {
		change := &model.Change{Name: model.Name{App: "shop", Env: "prod"}, Key: "key", Value: model.Some(value)}
		if i == len(touchy) {
			change.Faults = []model.Fault{{Field: "value"}}
		}
		require.NoError(t, book.Add(change, model.NotValid))
	}
	require.NoError(t, book.Close())
	return out.Bytes()
}

func TestWorkbooksThatLibreOfficeHasSavedAgainReadTheSame(t *testing.T) {
	var books [][]byte
	for _, language := range []catalog.Language{catalog.English, catalog.Chinese} {
		books = append(books, filledTemplate(t, language), fixItWorkbook(t, language))
	}
	for i, path := range resave(t, books...) {
		got := readPath(t, path, sheet.Options{})
		require.NoError(t, got.err)
		require.Empty(t, got.warnings)
		isFixIt := i%2 == 1
		if isFixIt {
			require.Equal(t, "not_fixed", got.rows[len(touchy)].Faults[0].Code)
			got.rows = got.rows[:len(touchy)]
		}
		require.Len(t, got.rows, len(touchy))
		for at, row := range got.rows {
			require.Equal(t, touchy[at], row.Cells[model.FieldValue])
			require.Empty(t, row.Faults)
			require.Equal(t, !isFixIt, row.Has[model.FieldDescription], "#KEEP leaves the description as stored")
		}
	}
}
