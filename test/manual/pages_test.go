package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

var (
	fence       = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	link        = regexp.MustCompile(`\[([^\]]*)\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	comment     = regexp.MustCompile(`(?m) +# .*$`)
)

// read takes a path from the top of the checkout.
func read(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join(cluster.Root(), path))
	require.NoError(t, err)
	return string(text)
}

func prose(t *testing.T, page string) string { return fence.ReplaceAllString(read(t, page), "") }

func pages(t *testing.T) []string {
	found, err := filepath.Glob(filepath.Join(cluster.Root(), "docs", "*.md"))
	require.NoError(t, err)
	all := []string{"README.md", "README.zh.md"}
	for _, path := range found {
		all = append(all, "docs/"+filepath.Base(path))
	}
	return all
}

// anchors are made from headings as GitHub makes them.
func anchors(text string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			label, address := match[1], match[2]
			if strings.Contains(address, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(address, "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(filepath.Join(cluster.Root(), target)); !assert.NoError(t, err, page) {
				continue
			}
			if anchor != "" {
				assert.Contains(t, anchors(prose(t, target)), anchor, "%s links to %s", page, address)
			}
			if page == "docs/development.md" && strings.HasSuffix(file, ".go") {
				declares := regexp.MustCompile(`(?m)^func (\(.*?\) )?` + strings.Trim(label, "`") + `\b`)
				assert.True(t, declares.MatchString(read(t, target)), "%s has no function %s", target, label)
			}
		}
	}
}

func TestTheManualListsEveryPage(t *testing.T) {
	contents := read(t, "docs/README.md")
	for _, page := range pages(t) {
		if name := filepath.Base(page); !strings.HasPrefix(name, "README") {
			assert.True(t, strings.Contains(contents, "("+name+")"), "docs/README.md lacks %s", name)
		}
	}
}

func TestTheChinesePagesHaveTheSameCommands(t *testing.T) {
	blocks := func(page string) []string {
		return fence.FindAllString(comment.ReplaceAllString(read(t, page), ""), -1)
	}
	for _, page := range []string{"README", "docs/tutorial"} {
		require.NotEmpty(t, blocks(page+".md"))
		assert.Equal(t, blocks(page+".md"), blocks(page+".zh.md"))
	}
}
