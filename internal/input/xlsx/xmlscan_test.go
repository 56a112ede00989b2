package xlsx

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzXML checks that what passes the survey's XML check, excelize's decoder reads to its end.
func FuzzXML(f *testing.F) {
	f.Add(`<row r="2"><c r="D2" s="1"><v>1.5</v></c><c t="inlineStr"><is><t>a&amp;<![CDATA[<]]></t></is></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		document := "<a>" + rows + "</a>"
		s := newXMLScanner(strings.NewReader(document))
		for s.scan() {
		}
		if s.err == nil {
			var err error
			for d := xml.NewDecoder(strings.NewReader(document)); err == nil; {
				_, err = d.Token()
			}
			require.True(t, errors.Is(err, io.EOF), "%v", err)
		}
	})
}
