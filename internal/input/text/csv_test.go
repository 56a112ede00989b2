package text

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzCSV checks that where encoding/csv accepts a text that has no CR to change, the two agree.
func FuzzCSV(f *testing.F) {
	f.Add("app,env,key,value\na,p,k,\"x\"\"\n,\"\na,p,l,x,y\n")
	f.Fuzz(func(t *testing.T, content string) {
		standard := csv.NewReader(strings.NewReader(content))
		standard.FieldsPerRecord = -1
		want, err := standard.ReadAll()
		if err != nil || strings.Contains(content, "\r") {
			return
		}
		var got [][]string
		for s := newCSVScanner(strings.NewReader(content), ','); s.scan(); {
			if s.text != "" {
				got = append(got, append([]string(nil), s.record.Cells...))
			}
		}
		require.Equal(t, want, got)
	})
}
