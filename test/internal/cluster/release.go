package cluster

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// LastRelease builds the commit that the compatibility checks are pinned to.
func LastRelease(t testing.TB) string {
	commit, err := os.ReadFile(filepath.Join(Root(), "test", "compat", "testdata", "release", "commit"))
	require.NoError(t, err)
	program := filepath.Join(Root(), "bin", "released", "sluice-"+string(commit[:7]))
	if _, err := os.Stat(program); err == nil {
		return program
	}
	source := t.TempDir()
	archive := filepath.Join(source, "source.tar")
	for _, command := range [][]string{
		{"git", "-C", Root(), "archive", "--output", archive, string(bytes.TrimSpace(commit))},
		{"tar", "-x", "-f", archive, "-C", source},
		{"go", "build", "-C", source, "-buildvcs=false", "-o", program, "./cmd/sluice"},
	} {
		output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return program
}
