package input

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/input/sheet"
)

func readCell(t *testing.T, book testBook, cell string) string {
	t.Helper()
	book.sheets = []testSheet{{name: "Main", rows: headerRow + dataRow(2, cell)}}
	return read(t, book.zip(t), sheet.Options{}).lines(t)[0][len("2 k="):]
}

func TestNumbersAsShown(t *testing.T) {
	for _, c := range [][3]string{ // format, stored, imported
		{"General", "1.1000000000000001", "1.1"},
		{"General", "1E-007", "0.0000001"},
		{"General", "-0", "0"},
		{"General", "999999999999999", "999999999999999"},
		{"General", "3.141592653589793", "3.14159265358979"},
		{"General", "0.30000000000000004", "0.3"},
		{"General", "0.7999999999999999", "0.8"},
		{"id:2", "1.1000000000000003", "1.10"},
		{"id:9", "0.30000000000000004", "30%"},
		{"General", "999999999999999.9", "999999999999999.9 !value:number_too_long"},
		{"General", "1E+15", "1E+15 !value:number_too_long"},
		{"General", "twelve", "twelve !value:unreadable_cell"},
		{"@", "42", "42"},
		{"00000", "42", "00042"},
		{"00000", "1234567", "1234567"},
		{"000-0000", "5551234", "555-1234"},
		{"id:1", "0", "0"},
		{"id:1", "2.5", "2.5"},
		{"id:2", "1.1", "1.10"},
		{"id:2", "-0.5", "-0.50"},
		{"id:2", "1.23456", "1.23456"},
		{"0.0#", "2", "2.0"},
		{"0.00_ ", "1.1", "1.10"},
		{`0.00_);[Red]\(0.00\)`, "-1.5", "-1.5"},
		{`0.00;[Red]\-0.00`, "-1.5", "-1.50"},
		{"#", "0", "0"},
		{";;;", "7", "7"},
		{"id:3", "1234567", "1234567"},
		{"id:4", "12.5", "12.50"},
		{"id:4", "1234.5", "1234.5"},
		{`0,"k"`, "5000", "5000"},
		{`0.0,,`, "5", "5"},
		{"id:9", "0.3", "30%"},
		{"id:9", "0.07", "7%"},
		{"id:9", "0.126", "0.126"},
		{"id:10", "1.005", "100.50%"},
		{`0"%"`, "30", "30%"},
		{"0.00E+00", "1200", "1200"},
		{"# ?/?", "2", "2"},
		{`0" ms"`, "250", "250 ms"},
		{`General"s"`, "1.5", "1.5s"},
		{`"v"0.0`, "2", "v2.0"},
		{`[$€-407]0.00`, "2", "€2.00"},
		{`[DBNum1][$-804]General`, "12", "12"},

		{"id:14", "46450", "2027-03-04"},
		{"id:31", "46450", "2027-03-04"},
		{"id:22", "46450", "2027-03-04T00:00:00"},
		{`yyyy"年"m"月"d"日";@`, "46450", "2027-03-04"},
		{`[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, "46450", "2027-03-04"},
		{"d mmm yy", "1", "1900-01-01"},
		{`YYYY\-MM\-DD\ HH:MM`, "46450.395833333336", "2027-03-04T09:30:00"},
		{"h:mm AM/PM", "0.39583333333333331", "09:30:00"},
		{"mm:ss.0", "1.7361111111111111E-5", "00:00:01.5"},
		{"[h]:mm", "1.5", "36:00:00"},
		{"id:14", "-1", "-1 !value:bad_date"},
		{"id:14", "0", "0 !value:bad_date"},
		{"id:14", "60", "60 !value:bad_date"},
		{"[mm]:ss", "0.0625", "01:30:00"},
		{`[=0]"never";yyyy-mm-dd`, "46450", "2027-03-04"},

		{`"TRUE";"TRUE";"FALSE"`, "1", "true"},
		{`"TRUE";"TRUE";"FALSE"`, "0", "false"},
		{"BOOLEAN", "1", "true"},
		{`"On";;[Red]"Off"`, "0", "Off"},
		{`\O\n;;\O\f\f`, "1", "On"},
		{`[=1]"是";[=0]"否";General`, "0", "否"},
		{`[=1]"是";[=0]"否";General`, "2", "2"},
		{`[=1]"是";[=0]"否"`, "2", "2"},
		{`[=-1]"unlimited";0`, "-1", "unlimited"},
		{`[=-1]"unlimited";0`, "-2", "-2"},
		{`[=0]"never";yyyy-mm-dd`, "0", "never"},
		{`0;-0;"none"`, "0", "none"},
		{`[<10]"low";0.0`, "2", "low"},
		{`[<10]"low";0.0`, "10", "10.0"},
		{`[>=1.5]"high";"minus";"low"`, "1", "low"},
		{`[<>0]"set";"unset"`, "3", "set"},
		{`[=1]0" day";0" days"`, "2", "2 days"},
		{`0;-0;"-"`, "0", "0"},
		{`0 "kr";-0 "kr";"-" "kr"`, "0", "0"},
		{`_(* #,##0_);_(* \(#,##0\);_(* "-"_);_(@_)`, "0", "0"},
	} {
		assert.Equal(t, c[2], readCell(t, testBook{format: c[0]}, `<c s="1"><v>`+c[1]+"</v></c>"), "%s as %s", c[1], c[0])
	}
}

func TestADateThatIsPartlyHiddenFailsItsRow(t *testing.T) {
	for _, c := range [][3]string{ // format, stored, what the cell holds
		{"d.m", "46296", "2026-10-01"},
		{"id:16", "46296", "2026-10-01"},
		{"id:17", "46296", "2026-10-01"},
		{"id:58", "46296", "2026-10-01"},
		{"mmm", "1", "1900-01-01"},
		{"dddd mmm yyyy", "46296", "2026-10-01"},
		{"id:14", "46450.5", "2027-03-04T12:00:00"},
		{"id:22", "46450.500173611108", "2027-03-04T12:00:15"},
		{"h:mm", "46450.5", "2027-03-04T12:00:00"},
		{"h:mm", "1.5", "36:00:00"},
		{"mm:ss", "0.0625", "01:30:00"},
		{"mm:ss", "1.7361111111111111E-5", "00:00:01.5"},
	} {
		got := readCell(t, testBook{format: c[0]}, `<c s="1"><v>`+c[1]+"</v></c>")
		assert.Equal(t, c[2]+" !value:date_partly_hidden", got, "%s as %s", c[1], c[0])
	}
}

func TestStrictDatesReadAsOthersDo(t *testing.T) {
	for _, c := range [][3]string{ // format, stored, imported
		{"id:21", "12:00:00.000", "12:00:00"},
		{"id:20", "09:29:59.99999999999840", "09:30:00"},
		{"id:21", "T12:00:00Z", "12:00:00"},
		{"id:21", "1899-12-30T12:00:00", "12:00:00"},
		{"id:21", "1899-12-31T12:00:00", "12:00:00"},
		{"id:46", "PT36H0M0S", "36:00:00"},
		{"id:22", "2027-03-04T09:30:00.000Z", "2027-03-04T09:30:00"},
		{"id:22", "2027-03-04", "2027-03-04T00:00:00"},
		{"General", "12:00:00.500", "12:00:00.5"},
		{"General", "2027-03-04T00:00:00Z", "2027-03-04"},
		{"General", "2027-03-04T09:30", "2027-03-04T09:30:00"},
		{"d.m", "2026-10-01", "2026-10-01 !value:date_partly_hidden"},
		{"id:14", "12:00:00", "12:00:00 !value:date_partly_hidden"},
		{"id:14", "2027-02-30", "2027-02-30 !value:unreadable_cell"},
		{"id:22", "2027-03-04T09:30:00+08:00", "2027-03-04T09:30:00+08:00 !value:unreadable_cell"},
	} {
		assert.Equal(t, c[2], readCell(t, testBook{format: c[0]}, `<c s="1" t="d"><v>`+c[1]+"</v></c>"), "%s as %s", c[1], c[0])
	}
}

func TestTextAsShown(t *testing.T) {
	for format, want := range map[string]string{
		"@": "x", "0.00": "x", ";;;": "x", `0;0;0;_(@_)`: "x", `0;0;0;_-@_-`: "x", `yyyy-mm-dd;@`: "x", `@\ `: "x",
		`@" ms"`: "x ms", `0;0;0;"v"@`: "vx",
	} {
		assert.Equal(t, want, readCell(t, testBook{format: format}, `<c s="1" t="inlineStr"><is><t>x</t></is></c>`), format)
	}
}

func TestAPictureFailsItsRow(t *testing.T) {
	for _, cell := range []string{
		`<c t="str"><f>_xlfn.DISPIMG("ID_1",1)</f><v>=DISPIMG("ID_1",1)</v></c>`,
		`<c t="str"><f>E2</f><v>=DISPIMG(&quot;ID_1&quot;,1)</v></c>`,
		`<c t="str"><f>IMAGE("logo.png")</f><v></v></c>`,
		`<c t="e" vm="1"><v>#VALUE!</v></c>`,
	} {
		assert.Equal(t, " !value:picture_cell", readCell(t, testBook{}, cell), cell)
	}
	assert.Equal(t, "IMAGE(1)", readCell(t, testBook{}, textCells("IMAGE(1)")))
	assert.Equal(t, "IMAGE(1)", readCell(t, testBook{}, `<c t="str"><f>E2</f><v>IMAGE(1)</v></c>`))
}

func TestCellTypes(t *testing.T) {
	book := testBook{format: "id:14", strings: `<si><r><t>東</t></r><r><t>京 </t></r><rPh><t>とうきょう</t></rPh></si><si><t/></si>`}
	for cell, want := range map[string]string{
		``:                                   "",
		`<c s="1"/>`:                         "",
		`<c t="s"><v>0</v></c>`:              "東京 ",
		`<c t="s"><v>1</v></c>`:              "",
		`<c t="b"><v>0</v></c>`:              "false",
		`<c t="b"><f>TRUE()</f><v>1</v></c>`: "true",
		`<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>`:      "0.3",
		`<c><f>1-1</f><v>0</v></c>`:                            "0",
		`<c t="str"><f>""</f><v></v></c>`:                      "",
		`<c t="str"><f>A1</f><v>a_x000D__x005F_x0041_</v></c>`: "a\r_x0041_",
		`<c t="d" s="1"><v>2027-03-04T00:00:00</v></c>`:        "2027-03-04",
		textCells("#N/A"):                                      "#N/A",
		textCells("a_x000D_&#10;&lt;"):                         "a\r\n<",
		textCells("<![CDATA[a<b&c]]>"):                         "a<b&c",
		textCells("x_xD83D__xDE00_"):                           "x😀",
		textCells("x&#xD83D;&#56832;"):                         "x😀",
		textCells("x_xD83D_"):                                  "x\uFFFD !value:unreadable_cell",
		textCells("a\r\nb&#13;<!-- c -->d"):                    "a\nb\rd",
		textCells("&amp;<![CDATA[&amp;]]>"):                    "&&amp;",
		`<c r="" s="" t=""><v>1</v></c>`:                       "1",
		`<c t="inlineStr"><v>x</v></c>`:                        "x",
		`<c t="e"><f>NA()</f><v>#N/A</v></c>`:                  "#N/A !value:error_cell",
		`<c><f>60*60</f><v/></c>`:                              " !value:formula_without_result",
		`<c t="str"><f>60*60</f></c>`:                          " !value:formula_without_result",
		textCells("x", "", "y"):                                "x,y !value:extra_cells",
	} {
		assert.Equal(t, want, readCell(t, book, cell), cell)
	}
}

func TestWorkbookPropertiesChangeCells(t *testing.T) {
	assert.Equal(t, "2031-03-05", readCell(t, testBook{format: "id:14", properties: `<workbookPr date1904="1"/>`}, `<c s="1"><v>46450</v></c>`))
	assert.Equal(t, " !value:formula_without_result",
		readCell(t, testBook{properties: `<calcPr fullCalcOnLoad="1"/>`}, `<c><f>60*60</f><v>0</v></c>`))
}
