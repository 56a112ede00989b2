package compat

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const release = "testdata/release"

var pin = flag.Bool("pin", false, "write today's lists into the snapshot; pin.sh passes it")

// keepsAll fails the test unless today has every line of a list in the snapshot.
func keepsAll(t *testing.T, list string, today []string) {
	t.Helper()
	path := filepath.Join(release, list)
	if *pin {
		lines := slices.Compact(slices.Sorted(slices.Values(today)))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
	report(t, path, missing(readLines(t, path), today))
}

// report fails the test if anything that a file of the snapshot has was lost.
func report(t *testing.T, path string, losses []string) {
	t.Helper()
	if len(losses) > 0 {
		t.Errorf("this no longer holds of %s; put it back, and leave the snapshot as it is:\n%s", path, strings.Join(losses, "\n"))
	}
}

func readLines(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	require.NotEmpty(t, lines, path)
	return lines
}

// missing returns the members of released that today lacks.
func missing[T comparable](released, today []T) (lost []T) {
	for _, member := range released {
		if !slices.Contains(today, member) {
			lost = append(lost, member)
		}
	}
	return lost
}

func TestMissingFindsLossesAndIgnoresAdditions(t *testing.T) {
	assert.Empty(t, missing([]string{"a", "b"}, []string{"c", "b", "a"}))
	assert.Equal(t, []string{"a"}, missing([]string{"a", "b"}, []string{"ab", "b"}))
}
