package console

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var placeholder = regexp.MustCompile(`\{\w+\}`)

func catalog(t *testing.T, name string) (entries map[string]string) {
	require.NoError(t, json.Unmarshal([]byte(files(t, ".json")["zh/"+name+".json"]), &entries))
	return entries
}

// sameKeys reports what is used but not translated, and what is translated but not used.
func sameKeys(t *testing.T, name string, used map[string]bool) {
	t.Helper()
	entries := catalog(t, name)
	for _, key := range slices.Sorted(maps.Keys(used)) {
		if entries[key] == "" {
			t.Errorf("static/zh/%s.json needs a translation of %q", name, key)
		}
	}
	for key := range entries {
		if !used[key] {
			t.Errorf("static/zh/%s.json translates %q, which nothing uses", name, key)
		}
	}
}

func TestEveryTextOfTheScreensIsTranslated(t *testing.T) {
	used := map[string]bool{}
	for name, source := range files(t, ".js") {
		source = strings.Replace(source, "function t(", "", 1)
		for _, call := range regexp.MustCompile(`\bt\(\s*("(?:[^"\\]|\\.)*")?`).FindAllStringSubmatch(source, -1) {
			english, err := strconv.Unquote(call[1])
			require.NoError(t, err, "%s calls t with something other than a string in double quotes", name)
			used[english] = true
		}
	}
	sameKeys(t, "screens", used)
	names := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
	}
	for english, chinese := range catalog(t, "screens") {
		assert.Equal(t, names(english), names(chinese), english)
	}
}
