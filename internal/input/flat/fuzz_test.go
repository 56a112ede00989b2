package flat

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

func FuzzYAML(f *testing.F)       { fuzz(f, YAML) }
func FuzzJSON(f *testing.F)       { fuzz(f, JSON) }
func FuzzProperties(f *testing.F) { fuzz(f, Properties) }
func FuzzEnv(f *testing.F)        { fuzz(f, Env) }

// fuzz checks that any text is either refused, or gives whole characters and distinct keys that have a line.
func fuzz(f *testing.F, format Format) {
	for _, c := range readable {
		if c.format == format {
			f.Add(c.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		documents, err := Parse(format, text, nil)
		if err != nil {
			var refusal *model.Refusal
			require.ErrorAs(t, err, &refusal)
			return
		}
		for _, document := range documents {
			seen := map[string]bool{}
			for _, entry := range document.Entries {
				require.False(t, seen[entry.Key], "the key %q comes twice", entry.Key)
				seen[entry.Key] = true
				require.Positive(t, entry.Line)
				if utf8.ValidString(text) {
					require.True(t, utf8.ValidString(entry.Key+" "+entry.Value+" "+entry.Comment), "%+q", entry.Value)
				}
			}
		}
	})
}
