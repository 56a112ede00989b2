package input

import (
	"bytes"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// anyCellValue draws text that needs escaping, rich text, numbers and nothing.
func anyCellValue() *rapid.Generator[any] {
	piece := rapid.SampledFrom([]string{"a", " ", "\n", "\r\n", "\t", "<", "&amp;", "]]>", `"`, "_x000D_", "_x005F_", "_x", "é", "配", "😀", "007"})
	text := rapid.Custom(func(t *rapid.T) (text string) {
		for _, p := range rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces") {
			text += p
		}
		return text
	})
	runs := rapid.Map(text, func(text string) []excelize.RichTextRun {
		return []excelize.RichTextRun{{Text: "bold ", Font: &excelize.Font{Bold: true}}, {Text: text}}
	})
	decimal := rapid.Map(rapid.Int64Range(-1e14, 1e14), func(n int64) float64 { return float64(n) / 1000 })
	return rapid.OneOf(text.AsAny(), runs.AsAny(), rapid.Int32().AsAny(), decimal.AsAny(), rapid.Just[any](nil))
}

// writtenByExcelize puts text in the cells if streamed, and otherwise in shared strings.
func writtenByExcelize(t require.TestingT, rows map[int][]any, last int, streamed bool) []byte {
	f := excelize.NewFile()
	defer f.Close()
	if streamed {
		w, err := f.NewStreamWriter("Sheet1")
		require.NoError(t, err)
		for number := 1; number <= last; number++ {
			require.NoError(t, w.SetRow("A"+strconv.Itoa(number), rows[number]))
		}
		require.NoError(t, w.Flush())
	} else {
		for number := 1; number <= last; number++ {
			for i, value := range rows[number] {
				cell := fmt.Sprintf("%c%d", 'A'+i, number)
				if runs, ok := value.([]excelize.RichTextRun); ok {
					require.NoError(t, f.SetCellRichText("Sheet1", cell, runs))
				} else {
					require.NoError(t, f.SetCellValue("Sheet1", cell, value))
				}
			}
		}
	}
	out, err := f.WriteToBuffer()
	require.NoError(t, err)
	return out.Bytes()
}

func TestCellsAreThoseThatExcelizeReads(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		rows, last := map[int][]any{1: {"app", "env", "key", "value", "description"}}, 1
		for range rapid.IntRange(1, 8).Draw(t, "rows") {
			last += rapid.IntRange(1, 3).Draw(t, "gap")
			rows[last] = []any{"a", nil, fmt.Sprint("k", last), anyCellValue().Draw(t, "value"), anyCellValue().Draw(t, "description")}
		}
		book := writtenByExcelize(t, rows, last, rapid.Bool().Draw(t, "streamed"))

		f, err := excelize.OpenReader(bytes.NewReader(book))
		require.NoError(t, err)
		defer f.Close()
		theirs, err := f.GetRows("Sheet1", excelize.Options{RawCellValue: true})
		require.NoError(t, err)

		got := read(outer, string(book), sheet.Options{})
		require.NoError(t, got.err)
		require.Len(t, got.rows, len(rows)-1)
		for _, row := range got.rows {
			var want [model.NumFields]string
			copy(want[:], theirs[row.Number-1])
			require.Empty(t, row.Faults)
			require.Equal(t, want, row.Cells)
		}
	})
}
