//go:build stack

package chaos

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

// replaced returns a source file with one replacement.
func replaced(t *testing.T, path, old, new string) string {
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(string(source), old), "%s has changed; fit the test to it", path)
	return strings.Replace(string(source), old, new, 1)
}

// buildWith builds Sluice as if some files, by their paths, had other sources.
func buildWith(t *testing.T, sources map[string]string) string {
	dir, standIns := t.TempDir(), map[string]string{}
	for path, source := range sources {
		standIns[path] = filepath.Join(dir, fmt.Sprint(len(standIns)))
		require.NoError(t, os.WriteFile(standIns[path], []byte(source), 0o600))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": standIns})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	build := exec.Command("go", "build", "-buildvcs=false", "-tags=crashpoints", "-overlay", filepath.Join(dir, "overlay.json"), "-o", dir, "./cmd/sluice")
	build.Dir = cluster.Root()
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return filepath.Join(dir, "sluice")
}
