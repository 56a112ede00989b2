package input

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

const benchRows = 50_000

func benchRow(i int) []any {
	if i == 0 {
		return []any{"app", "env", "key", "value", "description"}
	}
	return []any{"billing", "prod", fmt.Sprint("service.pool.key", i), i, fmt.Sprint("描述 of the setting, number ", i)}
}

// compare reports Read's time as a multiple of a library's bare pass over the
// same file. The two take turns, so that other load slows both alike.
func compare(b *testing.B, path, unit string, bare func()) {
	var ours, theirs time.Duration
	for b.Loop() {
		start, rows := time.Now(), 0
		_, err := ReadFile(b.Context(), path, sheet.Options{}, func(*model.Change) error { rows++; return nil })
		ours += time.Since(start)
		require.NoError(b, err)
		require.Equal(b, benchRows, rows)
		start = time.Now()
		bare()
		theirs += time.Since(start)
	}
	b.ReportMetric(float64(ours)/float64(theirs), unit)
	b.ReportMetric(float64(ours)/float64(b.N*benchRows), "ns/row")
}

func BenchmarkReadText(b *testing.B) {
	var text strings.Builder
	for i := range benchRows + 1 {
		fmt.Fprintf(&text, "%v,%v,%v,%v,%q\n", benchRow(i)...)
	}
	path := save(b, text.String())
	compare(b, path, "x-encoding/csv", func() {
		file, err := os.Open(path)
		require.NoError(b, err)
		defer file.Close()
		r := csv.NewReader(file)
		for r.ReuseRecord = true; err == nil; {
			_, err = r.Read()
		}
	})
}

func BenchmarkReadWorkbook(b *testing.B) {
	f := excelize.NewFile()
	defer f.Close()
	for i := range benchRows + 1 {
		row := benchRow(i)
		require.NoError(b, f.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	compareWorkbook(b, f)
}

// BenchmarkReadStreamedWorkbook has its text in the cells, as exports do, instead of in shared strings.
func BenchmarkReadStreamedWorkbook(b *testing.B) {
	f := excelize.NewFile()
	defer f.Close()
	w, err := f.NewStreamWriter("Sheet1")
	require.NoError(b, err)
	for i := range benchRows + 1 {
		require.NoError(b, w.SetRow(fmt.Sprint("A", i+1), benchRow(i)))
	}
	require.NoError(b, w.Flush())
	compareWorkbook(b, f)
}

func compareWorkbook(b *testing.B, f *excelize.File) {
	var out bytes.Buffer
	require.NoError(b, f.Write(&out))
	path := save(b, out.String())
	compare(b, path, "x-excelize", func() {
		f, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true})
		require.NoError(b, err)
		defer f.Close()
		rows, err := f.Rows("Sheet1")
		for err == nil && rows.Next() {
			_, err = rows.Columns()
		}
		require.NoError(b, err)
		require.NoError(b, rows.Close())
	})
}
