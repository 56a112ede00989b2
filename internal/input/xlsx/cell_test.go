package xlsx

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzCell checks that under any format, a cell with content gives text or a fault that the spool can store.
func FuzzCell(f *testing.F) {
	f.Add(`[=0]"never";[h]:mm:ss.0;0;@" ms"`, "1.5", uint8(numberCell))
	f.Add(`#,##0.00%;[Red]\-0.0#;"none"`, "-0.30000000000000004", uint8(numberCell))
	f.Add(`[$-804]yyyy-m-d h:mm AM/PM`, "2027-03-04T09:30:00.5Z", uint8(dateCell))
	f.Add(`"v"@`, "_xD83D__xDE00_", uint8(inlineTextCell))
	f.Fuzz(func(t *testing.T, code, content string, kind uint8) {
		if content == "" || !utf8.ValidString(code) || !utf8.ValidString(content) {
			return
		}
		formats := &cellFormats{parsed: map[int]*numberFormat{0: parseNumberFormat(code)}}
		formats.styles.Cells = make([]cellStyle, 1)
		text, fault := formats.show(&storedCell{kind: cellKind(kind) % unknownCell}, []byte(content))
		require.True(t, len(text) > 0 || fault != nil)
		require.True(t, utf8.Valid(text))
		require.Contains(t, cellFaults, fault)
	})
}
