package sheet

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// result is everything that Read gave.
type result struct {
	rows     []Row
	warnings []string
	err      error
}

func readPath(t testing.TB, path string, opts Options) (r result) {
	t.Helper()
	r.warnings, r.err = Read(t.Context(), path, opts, func(row *Row) error {
		r.rows = append(r.rows, *row)
		return nil
	})
	return r
}

func save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "upload")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t testing.TB, content string, opts Options) result {
	t.Helper()
	return readPath(t, save(t, content), opts)
}

// clean returns the cells of a file that must have no fault.
func (r result) clean(t testing.TB) (cells [][NumColumns]string) {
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
		line := fmt.Sprintf("%d %s=%s", row.Number, row.Cells[Key], row.Cells[Value])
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
	var refusal *Refusal
	require.ErrorAs(t, r.err, &refusal)
	for _, p := range refusal.Problems {
		codes = append(codes, p.Code)
	}
	return codes
}
