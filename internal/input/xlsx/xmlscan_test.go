package xlsx

import (
	"encoding/xml"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzXML checks that whatever the scanner accepts, encoding/xml accepts too, and finds the same text in.
func FuzzXML(f *testing.F) {
	f.Add(`<row r="2"><c r="D2" s="1"><v>1.5</v></c><c t="inlineStr"><is><t>a&amp;<![CDATA[<]]></t></is></c></row>`)
	f.Add("<t>a\r\nb\r&#13;&#x4F60;<!-- c -->&#xD83D;&#xDE00;</t>")
	f.Fuzz(func(t *testing.T, rows string) {
		document := "<a>" + rows + "</a>"
		var ours, theirs []byte
		s := newXMLScanner(strings.NewReader(document))
		for s.scan() {
			ours = s.appendText(ours)
		}
		// Only the scanner lets a comment hold "--", a declaration stand anywhere, and a name have several colons.
		if s.err != nil || looseMarkup.MatchString(rows) {
			return
		}
		for d := xml.NewDecoder(strings.NewReader(document)); ; {
			token, err := d.Token()
			if err != nil {
				require.ErrorIs(t, err, io.EOF)
				break
			}
			if text, ok := token.(xml.CharData); ok {
				theirs = append(theirs, text...)
			}
		}
		// encoding/xml gives U+FFFD for each half of an emoji that is written as two entities.
		if !strings.Contains(string(theirs), "\uFFFD") {
			require.Equal(t, string(theirs), string(ours))
		}
	})
}

var looseMarkup = regexp.MustCompile(`(?s)<!--.*--[^>]|<\?|:[\w.-]*:`)
