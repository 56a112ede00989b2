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

	"github.com/sluice/sluice/test/internal/cluster"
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

// report fails the test if anything that a file of the snapshot has was lost, and the changelog does not say so.
func report(t *testing.T, path string, losses []string) {
	t.Helper()
	if unnamed := notIn(readLines(t, filepath.Join(cluster.Root(), "CHANGELOG.md")), path, losses); len(unnamed) > 0 {
		t.Errorf("this no longer holds of %s; put it back, or else copy these lines into CHANGELOG.md with the upgrade step:\n%s",
			path, strings.Join(unnamed, "\n"))
	}
}

// notIn returns the losses that are not a line of the changelog. No line excuses a change to a released migration.
func notIn(changelog []string, path string, losses []string) []string {
	if filepath.Base(path) == migrationsList {
		return losses
	}
	return missing(losses, changelog)
}

func TestTheChangelogExcusesOnlyTheBreaksThatItNames(t *testing.T) {
	changelog := []string{"`sluice get --all` is gone; leave the flag out.", "sluice get --all"}
	losses := []string{"sluice get --all", "sluice get"}
	assert.Equal(t, []string{"sluice get"}, notIn(changelog, "commands.txt", losses))
	assert.Equal(t, losses, notIn(changelog, migrationsList, losses))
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
