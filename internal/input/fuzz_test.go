package input

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/input/sheet"
)

// fuzzRead checks what must hold for any bytes: they are read or refused, and rows are in order and are text.
func fuzzRead(t *testing.T, content string, opts sheet.Options) {
	got := read(t, content, opts)
	if got.err != nil {
		require.NotEmpty(t, got.refusal(t))
		return
	}
	require.NotEmpty(t, got.rows)
	for i, row := range got.rows {
		require.True(t, i == 0 || row.Sheet != got.rows[i-1].Sheet || row.Number > got.rows[i-1].Number)
		require.True(t, utf8.ValidString(strings.Join(row.Cells[:], " ")))
	}
}

func FuzzText(f *testing.F) {
	f.Add(head+"a,p,k,\"x\"\"\n,\"\na,p,l,x,y\n", "")
	f.Add("\uFEFFsep=;\r\nTitle\r\n应用;环境;配置键;配置值;"+sheet.DefusedMarker+";"+sheet.ReasonHeader+"\r\na;p;#FIX k;'=1\r\n", "")
	f.Add(encode(f, "gbk", "app\tenv\tvalue\tkey\na\tp\t你好\tk\n"), "gbk")
	f.Add(encode(f, "utf-16le", "\uFEFF"+head+"a,p,k,v"), "")
	f.Fuzz(func(t *testing.T, content, encoding string) {
		fuzzRead(t, content, sheet.Options{DefaultEncoding: encoding})
	})
}

// FuzzWorkbook varies the XML inside a sound zip, since the checksum would stop nearly any other change.
func FuzzWorkbook(f *testing.F) {
	f.Add(dataRow(2, `<c r="D2" s="1"><v>1.5</v></c>`)+dataRow(3, `<c t="s"><v>0</v></c>`), merges("A2:A3"), "<si><t>a&amp;_x000D_</t></si>", `0.00" ms";[Red]-0%`)
	f.Add(dataRow(2, `<c s="1"><f>A1</f><v>46450.5</v></c><c t="e"><v>#N/A</v></c>`), merges("B2:D9"), "<si><r><t><![CDATA[<]]></t></r></si>", "[$-804]yyyy-m-d h:mm")
	f.Add(dataRow(2, `<c s="1" t="d"><v>2027-03-04T09:30:00.5Z</v></c>`)+dataRow(3, `<c s="1" t="s"><v>0</v></c>`)+dataRow(4, `<c s="1"><v>0</v></c>`),
		"", "<si><t>_xD83D__xDE00_&#xD83D;&#xDE00;</t></si>", `[=0]"never";[h]:mm:ss.0;0;@" ms"`)
	f.Fuzz(func(t *testing.T, rows, after, shared, format string) {
		book := testBook{sheets: []testSheet{{name: "Main", rows: headerRow + rows, after: after}}, strings: shared, format: format}
		fuzzRead(t, book.zip(t), sheet.Options{})
	})
}

func FuzzWorkbookZip(f *testing.F) {
	example, err := os.ReadFile("../../examples/configs.xlsx")
	require.NoError(f, err)
	f.Add(string(example))
	f.Add(oneSheet(f, headerRow+dataRow(2, "")))
	f.Fuzz(func(t *testing.T, content string) { fuzzRead(t, content, sheet.Options{}) })
}
