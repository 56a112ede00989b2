package bundle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/input/bundle"
	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/model"
)

func numbered(count int, content string) files {
	many := files{}
	for i := range count {
		many[fmt.Sprintf("app%d.yml", i)] = content
	}
	return many
}

func TestZips(t *testing.T) {
	const gbk = "\xbc\xc6\xb7\xd1" // 计费
	whole := zipOf(t, files{"b.yml": "a: 1"})
	check(t, bundle.Spring, map[string]example{
		"from a Mac": {
			zip: files{
				"repo/": "", "repo/application.yml": "\uFEFFa: 1", "__MACOSX/repo/._application.yml": "\x00",
				"repo/.DS_Store": "\x00", "repo/.github/ci.yml": "on: push",
			},
			want: values{"application/base a": "1"}, warnings: []string{"skipped: repo/.github"},
		},
		"from Chinese Windows": {
			zip: files{`repo\`: "", `repo\` + gbk + ".yml": "a: " + gbk}, opts: bundle.Options{Encoding: "gbk"},
			want: values{"计费/base a": "计费"},
		},
		"text that is not UTF-8": {zip: files{"b.yml": "a: " + gbk}, refusal: "--encoding"},
		"paths that climb":       {zip: files{"../../b.yml": "a: 1", "/c.yml": "a: 2"}, want: values{"b/base a": "1", "c/base a": "2"}},
		"one name twice":         {zip: files{"x/b.yml": "a: 1", `x\b.yml`: "a: 2"}, refusal: "two files"},
		"a deep path":            {zip: files{strings.Repeat("x/", archive.MaxDepth) + "b.yml": "a: 1"}, refusal: "parts"},
		"too many files":         {zip: numbered(archive.MaxFiles+1, ""), refusal: "more than 10000 files"},
		"one large file":         {zip: files{"b.yml": strings.Repeat(" ", archive.MaxFileBytes+1)}, refusal: "16 MiB"},
		"many large files":       {zip: numbered(5, strings.Repeat(" ", archive.MaxFileBytes)), refusal: "64 MiB"},
		"cut short":              {text: whole[:len(whole)-10], refusal: "cut short"},
	})
}

func TestWarningsAreBounded(t *testing.T) {
	got := read(t, zipOf(t, numbered(500, "a: 007")), bundle.Options{Format: bundle.Spring})
	require.NoError(t, got.err)
	assert.Len(t, got.values, 500)
	assert.Less(t, strings.Count(got.warnings, "\n"), 50)
	assert.Contains(t, got.warnings, "further warnings are left out")
}

func TestMemoryIsChargedAndReturned(t *testing.T) {
	const allowed = 6 << 20
	memory := model.NewAllowance(allowed)
	got := read(t, zipOf(t, numbered(100, "a: "+strings.Repeat("x", 50_000))), bundle.Options{Format: bundle.Spring, Memory: memory})
	require.ErrorIs(t, got.err, model.ErrNoMemory)
	assert.NoError(t, memory.Take(allowed))
}

// FuzzRead gives every format two files in a zip, and one by itself, which may be a zip too.
func FuzzRead(f *testing.F) {
	f.Add("b.yml", on("p,q")+"h: [1]", "b-p.properties", "h=2", "")
	f.Add("b/PRO/b+c+d.properties", apolloItems, "b+d.appnamespace.metadata", `{"name":"d","appId":"b"}`, "b")
	f.Add("G/b", "a: 1", ".metadata.yml", "metadata: [{group: G, dataId: b, type: yaml}]", "")
	f.Add("kv.json", consulExport("a/b/c", "1"), "x", "", "a")
	f.Add("x.zip", zipOf(f, files{"b.yml": "a: 1"}), "x", "", "")
	f.Fuzz(func(t *testing.T, name, content, otherName, other, option string) {
		if strings.HasSuffix(name, "/") || strings.HasSuffix(otherName, "/") || len(name)+len(otherName) > 4096 {
			return // archive/zip does not write these
		}
		for _, input := range []string{content, zipOf(t, files{name: content, otherName: other})} {
			path := save(t, input)
			bundle.Recognise(path, name)
			for _, format := range []string{bundle.Spring, bundle.Apollo, bundle.Nacos, bundle.Consul} {
				opts := bundle.Options{Format: format, FileName: name, App: option, Env: option}
				_, err := bundle.Read(t.Context(), path, opts, func(c *model.Change) error {
					if want := model.Canonical(option); want != "" {
						require.Equal(t, model.Name{App: want, Env: want}, c.Name)
					}
					return nil
				})
				if err != nil {
					require.ErrorAs(t, err, new(*model.Refusal))
				}
			}
		}
	})
}
