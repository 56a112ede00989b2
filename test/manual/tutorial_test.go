//go:build unix

package manual

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

var archive = flag.String("archive", "", "take the tutorial in this unpacked release archive, with its binary")

var (
	importLine = regexp.MustCompile(`(?m)^Import (\S+): `)
	idWord     = regexp.MustCompile(`\bID\b`)
	spaces     = regexp.MustCompile(` +`)
)

// shown matches a block of output: its lines in order, with any others between them.
func shown(block string) *regexp.Regexp {
	var lines []string
	for line := range strings.Lines(block) {
		if line = strings.TrimSuffix(line, "\n"); line == "…" {
			continue
		}
		line = strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")
		line = idWord.ReplaceAllString(line, `(ID|[0-9a-f-]{36})`)
		lines = append(lines, "^"+spaces.ReplaceAllString(line, " +")+" *$")
	}
	return regexp.MustCompile("(?m)" + strings.Join(lines, "(?s:.*)"))
}

// TestTutorial types each sh block, and waits for the text blocks that follow it. Only the port differs from the page.
func TestTutorial(t *testing.T) {
	top, binary := *archive, filepath.Join(*archive, "sluice")
	if top == "" {
		top, binary = t.TempDir(), cluster.Binary(t)
		require.NoError(t, os.CopyFS(filepath.Join(top, "examples/tutorial"), os.DirFS(filepath.Join(cluster.Root(), "examples/tutorial"))))
	}
	address := fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	page := strings.ReplaceAll(read(t, "docs/tutorial.md"), "127.0.0.1:8080", address)
	term := openTerminal(t, top, binary, "SLUICE_LISTEN="+address)

	var commands string
	var start int
	blocks := fence.FindAllStringSubmatch(page, -1)
	for i, block := range blocks {
		if block[1] == "sh" {
			commands, start = block[2], len(term.text())
			if imports := importLine.FindAllStringSubmatch(term.text(), -1); imports != nil {
				commands = idWord.ReplaceAllString(commands, imports[len(imports)-1][1])
			}
			// A proposal exits with 4 and a rollout with 6, so that a script does not take them for published.
			statuses := []string{"0", "4", "6"}
			if i+1 < len(blocks) && strings.Contains(blocks[i+1][2], "FAILED") {
				statuses = []string{"1"}
			}
			require.Contains(t, statuses, term.enter(commands), commands)
			continue
		}
		want := shown(block[2])
		wait.Until(term.t, block[2], func() bool {
			seen := want.MatchString(term.text()[start:])
			// The list of instances trails by about a second, which is less than a person takes to type.
			if !seen && strings.HasPrefix(commands, "sluice instances") {
				term.enter(commands)
			}
			return seen
		})
	}
	require.Contains(t, term.text(), "my pool has 40 connections", "the page no longer has the steps")
	require.NoDirExists(t, filepath.Join(top, "examples/tutorial/sluice-data"))
}
