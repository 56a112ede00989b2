package input

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

func TestSheets(t *testing.T) {
	book := testBook{sheets: []testSheet{
		{name: "Notes", rows: textRow(1, "Read me")},
		{name: "Prod", rows: textRow(1, "Release 7") + textRow(3, "应用", "环境", "配置键", "配置值") + textRow(9, "a", "p", "k", "1")},
		{name: "Old", state: "hidden", rows: headerRow + textRow(2, "a", "p", "k", "2")},
		{name: "A name longer than Excel's 31 characters", rows: headerRow + `<row hidden="1">` + textCells("a", "s", "k", "3") + "</row>"},
	}}.zip(t)
	dir := t.TempDir()
	got := read(t, book, sheet.Options{TempDir: dir})
	assert.Equal(t, []string{"9 k=1", "2 k=3"}, got.lines(t))
	assert.Equal(t, "Prod", got.rows[0].Sheet)
	require.Len(t, got.warnings, 3)
	assert.Contains(t, got.warnings[0], `"Old": left out, because it is hidden`)
	assert.Contains(t, got.warnings[1], `"Notes": left out`)
	assert.Contains(t, got.warnings[2], "hidden rows are imported too: 2")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)

	assert.Equal(t, []string{"2 k=2"}, read(t, book, sheet.Options{Sheet: "old"}).lines(t))
	assert.Equal(t, []string{"no_header"}, read(t, book, sheet.Options{Sheet: "Notes"}).refusal(t))
	assert.ErrorContains(t, read(t, book, sheet.Options{Sheet: "Test"}).err, `its sheets are "Notes", "Prod"`)
}

func TestIncompleteHeadersOnAnySheetRefuseBeforeAnyRow(t *testing.T) {
	got := read(t, testBook{sheets: []testSheet{
		{name: "One", rows: headerRow + dataRow(2, "")},
		{name: "Two", rows: textRow(1, "app", "key", "value")},
		{name: "Three", rows: textRow(2, "app", "env", "key", "valeu")},
	}}.zip(t), sheet.Options{})
	assert.Equal(t, []string{"missing_column", "missing_column"}, got.refusal(t))
	assert.ErrorContains(t, got.err, `sheet "Three", row 2: the value column`)
	assert.Empty(t, got.rows)
}

func TestMergedCells(t *testing.T) {
	got := read(t, testBook{sheets: []testSheet{{
		name: "Main",
		rows: textRow(1, "Title") + textRow(2, "app", "env", "key", "value") +
			textRow(4, "billing", "prod", "k", "1") + textRow(5, "left over", "", "l") + textRow(6, "left over") + textRow(7, "", "", "m", "2") +
			textRow(8, "Section two") + dataRow(9, `<c t="e"><v>#REF!</v></c>`) + dataRow(10, ""),
		after: merges("D9:D10", "A1:D1", "A2:A3", "A4:A7", "B4:B7", "D4:D5", "A8:C8"),
	}}}.zip(t), sheet.Options{})
	assert.Equal(t, []string{
		"4 k=1", "5 l=1", "7 m=2", "8 = !env:merged_across_columns !key:merged_across_columns",
		"9 k=#REF! !value:error_cell", "10 k=#REF! !value:error_cell",
	}, got.lines(t))
	for _, row := range got.rows[:3] {
		assert.Equal(t, []string{"billing", "prod"}, row.Cells[:2])
	}
}

func TestErrorsInIgnoredColumnsDoNotFailTheRow(t *testing.T) {
	rows := textRow(1, "app", "env", "key", "value", "check") + dataRow(2, `<c><v>1</v></c><c t="e"><v>#N/A</v></c>`)
	assert.Equal(t, []string{"2 k=1"}, read(t, oneSheet(t, rows), sheet.Options{}).lines(t))
}

func TestDamagedWorkbooksGiveNoRows(t *testing.T) {
	good := headerRow + dataRow(2, textCells("first"))
	whole := oneSheet(t, good)
	edited := func(part string, edit func(string) string) string {
		parts := testBook{sheets: []testSheet{{name: "Main", rows: good + dataRow(3, "")}}}.parts()
		if parts[part] = edit(parts[part]); parts[part] == "" {
			delete(parts, part)
		}
		return zipOf(t, parts)
	}
	for name, content := range map[string]string{
		"zip cut short":     whole[:len(whole)-30],
		"checksum":          strings.Replace(whole, "first", "frost", 1),
		"sheet cut short":   edited("xl/tabs/0.xml", func(s string) string { return s[:strings.Index(s, `<row r="3"`)] }),
		"sheet missing":     edited("xl/tabs/0.xml", func(string) string { return "" }),
		"strings cut short": edited("xl/sharedStrings.xml", func(s string) string { return strings.TrimSuffix(s, "</sst>") }),
		"styles cut short":  edited("xl/styles.xml", func(s string) string { return s[:40] }),
		"bare ampersand":    oneSheet(t, good+dataRow(3, textCells("a&b"))),
		"control byte":      oneSheet(t, good+dataRow(3, textCells("a\x01"))),
		"half an emoji":     oneSheet(t, good+dataRow(3, textCells("a&#xD83D;b"))),
		"unknown encoding":  edited("xl/tabs/0.xml", func(s string) string { return strings.Replace(s, "?>", ` encoding="klingon"?>`, 1) }),
		"not as declared": edited("xl/sharedStrings.xml", func(string) string {
			return `<?xml version="1.0" encoding="GBK"?>` + "<sst><si><t>\xff</t></si></sst>"
		}),
		"not UTF-8":         oneSheet(t, good+dataRow(3, textCells("a\xff"))),
		"tags crossed":      oneSheet(t, good+dataRow(3, "<c><v>1</c></v>")),
		"no such string":    oneSheet(t, good+dataRow(3, `<c t="s"><v>0</v></c>`)),
		"string index text": oneSheet(t, good+dataRow(3, `<c t="s"><v>x</v></c>`)),
		"rows out of order": oneSheet(t, good+dataRow(2, "")),
		"cell out of order": oneSheet(t, good+dataRow(3, `<c r="B3"><v>1</v></c>`)),
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, content, sheet.Options{})
			assert.Equal(t, []string{"damaged_workbook"}, got.refusal(t))
			assert.Empty(t, got.rows)
		})
	}
}

func TestPartsInOtherEncodings(t *testing.T) {
	for _, c := range []struct{ declared, actual, mark, text string }{
		{"UTF-16", "utf-16le", "\uFEFF", "café😀"},
		{"UTF-16", "utf-16be", "\uFEFF", "café😀"},
		{"UTF-16LE", "utf-16le", "", "café"},
		{"utf-16", "utf-8", "", "café"},
		{"UTF-8", "utf-8", "\uFEFF", "café"},
		{"ISO-8859-1", "windows-1252", "", "café"},
		{"GB2312", "gbk", "", "你好"},
	} {
		rows := headerRow + dataRow(2, textCells(c.text)) + dataRow(3, `<c t="s"><v>0</v></c>`)
		parts := testBook{strings: "<si><t>" + c.text + "</t></si>", sheets: []testSheet{{name: c.text, rows: rows}}}.parts()
		for name, part := range parts {
			declaration := fmt.Sprintf(`<?xml version="1.0" encoding=%q?>`, c.declared)
			parts[name] = encode(t, c.actual, c.mark+declaration+strings.TrimPrefix(part, `<?xml version="1.0"?>`))
		}
		got := read(t, zipOf(t, parts), sheet.Options{})
		assert.Equal(t, []string{"2 k=" + c.text, "3 k=" + c.text}, got.lines(t), "%+v", c)
		assert.Equal(t, c.text, got.rows[0].Sheet)
	}
}

func TestSharedStringsTooManyToHoldAreReadInAnyOrder(t *testing.T) {
	var texts []string
	for i := range 1020 {
		size := i
		if i < 20 {
			size = 1 << 20
		}
		texts = append(texts, fmt.Sprint(i, strings.Repeat("x", size)))
	}
	rows, order := headerRow, rand.New(rand.NewPCG(1, 2)).Perm(len(texts))
	for i, index := range order {
		rows += dataRow(i+2, fmt.Sprintf(`<c t="s"><v>%d</v></c>`, index))
	}
	book := testBook{strings: "<si><t>" + strings.Join(texts, "</t></si><si><t>") + "</t></si>", sheets: []testSheet{{name: "Main", rows: rows}}}
	dir := t.TempDir()
	got := read(t, book.zip(t), sheet.Options{TempDir: dir}).clean(t)
	require.Len(t, got, len(texts))
	for i, index := range order {
		require.True(t, texts[index] == got[i][model.FieldValue], "text %d", index)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestEncryptedWorkbook(t *testing.T) {
	encrypted, err := excelize.Encrypt([]byte(oneSheet(t, headerRow)), &excelize.Options{Password: "example"})
	require.NoError(t, err)
	assert.Equal(t, []string{"password_protected"}, read(t, string(encrypted), sheet.Options{}).refusal(t))
}

func TestACellWithContentInTheWrongPlaceRefusesTheFile(t *testing.T) {
	got := read(t, oneSheet(t, headerRow+dataRow(2, `<c t="inlineStr"><v>x</v><is/></c>`)), sheet.Options{})
	assert.Equal(t, []string{"damaged_workbook"}, got.refusal(t))
}

func TestTooManyRowsAreRefusedWhileParsing(t *testing.T) {
	const n = 2 * sheet.HeaderSearchRows
	rows := strings.Repeat("<row>"+textCells("a", "p", "k", "v")+"</row>", n)
	book := testBook{strings: "<si><t>&#37197;&#32622;&#20540;</t></si>", sheets: []testSheet{
		{name: "Lookup", rows: rows},
		{name: "Main", rows: textRow(1, "Title") + `<row>` + textCells("app", "env", "Config Key") + `<c t="s"><v>0</v></c></row>` + rows},
	}}.zip(t)
	assert.Len(t, read(t, book, sheet.Options{Limits: sheet.Limits{Rows: n}}).clean(t), n)
	// With no temporary folder, no row can have been read back.
	assert.Equal(t, []string{"too_many_rows"}, read(t, book, sheet.Options{TempDir: t.TempDir() + "/absent", Limits: sheet.Limits{Rows: n - 1}}).refusal(t))
}

func TestWorkbookLimitsRefuseBeforeAnyRow(t *testing.T) {
	two := testBook{sheets: []testSheet{
		{name: "One", rows: headerRow + dataRow(2, "") + `<row r="3"><c s="1"/></row>`},
		{name: "Notes", rows: textRow(1, "x") + textRow(2, "y")},
		{name: "Two", rows: headerRow + dataRow(2, "")},
	}}.zip(t)
	assert.Len(t, read(t, two, sheet.Options{Limits: sheet.Limits{Rows: 2}}).clean(t), 2)

	const shared = `<c t="s"><v>0</v></c>`
	repeating := func(size int, rows string) string {
		return testBook{strings: "<si><t>" + strings.Repeat("x", size) + "</t></si>", sheets: []testSheet{{name: "Main", rows: headerRow + rows}}}.zip(t)
	}
	manyParts := map[string]string{}
	for i := range 100 {
		manyParts[fmt.Sprintf("%060000d", i)] = ""
	}
	for name, c := range map[string]struct {
		content string
		limits  sheet.Limits
		code    string
	}{
		"rows":             {two, sheet.Limits{Rows: 1}, "too_many_rows"},
		"unzipped":         {two, sheet.Limits{UnzippedBytes: 1000}, "unzipped_too_large"},
		"repeated text":    {repeating(10_000, dataRow(2, shared)+dataRow(3, shared)), sheet.Limits{UnzippedBytes: 15_000}, "unzipped_too_large"},
		"enormous cell":    {oneSheet(t, headerRow+dataRow(2, textCells(strings.Repeat("x", sheet.MaxRowBytes)))), sheet.Limits{}, "row_too_large"},
		"enormous string":  {repeating(sheet.MaxRowBytes, dataRow(2, shared)), sheet.Limits{}, "row_too_large"},
		"enormous row":     {repeating(sheet.MaxRowBytes/4, dataRow(2, strings.Repeat(shared, 5))), sheet.Limits{}, "row_too_large"},
		"enormous merge":   {testBook{sheets: []testSheet{{name: "Main", rows: headerRow, after: merges("E2:XFD99999")}}}.zip(t), sheet.Limits{}, "workbook_too_complex"},
		"enormous listing": {zipOf(t, manyParts), sheet.Limits{}, "workbook_too_complex"},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, c.content, sheet.Options{Limits: c.limits})
			assert.Equal(t, []string{c.code}, got.refusal(t))
			assert.Empty(t, got.rows)
		})
	}
}
