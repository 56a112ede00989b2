package input

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// result is everything that ReadFile gave.
type result struct {
	rows     []sheet.Row
	warnings []string
	err      error
}

func readPath(t testing.TB, path string, opts sheet.Options) (r result) {
	t.Helper()
	warnings, err := ReadFile(t.Context(), path, opts, func(change *model.Change) error {
		r.rows = append(r.rows, asRow(change))
		return nil
	})
	r.warnings, r.err = model.Texts(warnings), err
	return r
}

// asRow gives a change as the cells that it was read from.
func asRow(change *model.Change) sheet.Row {
	row := sheet.Row{Sheet: change.Origin.Sheet, Number: change.Origin.Line, Faults: change.Faults}
	for field := range model.NumFields {
		row.Cells[field], row.Has[field] = change.Text(field), change.Fields().Has(field)
	}
	return row
}

func save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "upload")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t testing.TB, content string, opts sheet.Options) result {
	t.Helper()
	return readPath(t, save(t, content), opts)
}

// clean returns the cells of a file that must have no fault.
func (r result) clean(t testing.TB) (cells [][model.NumFields]string) {
	t.Helper()
	require.NoError(t, r.err)
	for _, row := range r.rows {
		require.Empty(t, row.Faults, "row %d", row.Number)
		cells = append(cells, row.Cells)
	}
	return cells
}

// lines gives each row as "number key=value", followed by " !field:code" for each fault.
func (r result) lines(t testing.TB) (lines []string) {
	t.Helper()
	require.NoError(t, r.err)
	for _, row := range r.rows {
		line := fmt.Sprintf("%d %s=%s", row.Number, row.Cells[model.FieldKey], row.Cells[model.FieldValue])
		for _, f := range row.Faults {
			line += " !" + f.Field + ":" + f.Code
		}
		lines = append(lines, line)
	}
	return lines
}

// refusal returns the codes of a file that must be refused.
func (r result) refusal(t testing.TB) (codes []string) {
	t.Helper()
	var refusal *model.Refusal
	require.ErrorAs(t, r.err, &refusal)
	for _, p := range refusal.Faults {
		codes = append(codes, p.Code)
	}
	return codes
}
