package input

import (
	"archive/zip"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The test workbooks are written as XML, because most cases are ones that a library would not write.

// zipOf stores its parts uncompressed, so that a test can alter their bytes.
func zipOf(t testing.TB, parts map[string]string) string {
	t.Helper()
	var out strings.Builder
	z := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		w, err := z.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = io.WriteString(w, parts[name])
		require.NoError(t, err)
	}
	require.NoError(t, z.Close())
	return out.String()
}

type testSheet struct{ name, state, rows, after string }

type testBook struct {
	sheets     []testSheet
	properties string // children of <workbook>
	strings    string // <si> elements
	format     string // of style 1: a code, or "id:" and a built-in number
}

func (b testBook) parts() map[string]string {
	const main = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	parts := map[string]string{"[Content_Types].xml": "<Types/>", "xl/sharedStrings.xml": "<sst" + main + ">" + b.strings + "</sst>"}
	var list, rels string
	for i, s := range b.sheets {
		list += fmt.Sprintf(`<sheet name=%q state=%q r:id="r%d"/>`, s.name, s.state, i)
		rels += fmt.Sprintf(`<Relationship Id="r%d" Type="x/worksheet" Target="/xl/tabs/%[1]d.xml"/>`, i)
		parts[fmt.Sprintf("xl/tabs/%d.xml", i)] = `<?xml version="1.0"?><worksheet` + main + "><sheetData>" + s.rows + "</sheetData>" + s.after + "</worksheet>"
	}
	parts["xl/workbook.xml"] = `<workbook xmlns:r="r">` + b.properties + "<sheets>" + list + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + rels + "</Relationships>"
	id, builtIn := strings.CutPrefix(b.format, "id:")
	if !builtIn {
		id = "164"
	}
	parts["xl/styles.xml"] = fmt.Sprintf(`<styleSheet><numFmts><numFmt numFmtId="164" formatCode="%s"/></numFmts>`+
		`<cellXfs><xf numFmtId="0"/><xf numFmtId="%s"/></cellXfs></styleSheet>`, html.EscapeString(b.format), id)
	return parts
}

func (b testBook) zip(t testing.TB) string { return zipOf(t, b.parts()) }

func oneSheet(t testing.TB, rows string) string {
	return testBook{sheets: []testSheet{{name: "Main", rows: rows}}}.zip(t)
}

func textCells(texts ...string) (cells string) {
	for _, text := range texts {
		cells += `<c t="inlineStr"><is><t>` + text + "</t></is></c>"
	}
	return cells
}

func textRow(number int, texts ...string) string {
	return fmt.Sprintf(`<row r="%d">%s</row>`, number, textCells(texts...))
}

var headerRow = textRow(1, "app", "env", "key", "value")

// dataRow is a row of key k, whose value is the given <c> element.
func dataRow(number int, valueCell string) string {
	return fmt.Sprintf(`<row r="%d">%s%s</row>`, number, textCells("a", "p", "k"), valueCell)
}

func merges(refs ...string) string {
	return `<mergeCells><mergeCell ref="` + strings.Join(refs, `"/><mergeCell ref="`) + `"/></mergeCells>`
}
