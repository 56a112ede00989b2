package stacktest

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// OwnDisks gives each server's data a file system, as Mount does.
func OwnDisks(s *Stack) { s.ownDisks = true }

// Mount makes a folder a file system of its own, in memory, until the test ends. The process must have its own mount namespace.
func Mount(t testing.TB, folder string) {
	require.NoError(t, os.MkdirAll(folder, 0o700))
	output, err := exec.Command("mount", "-t", "tmpfs", "-o", "mode=700", "disk", folder).CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Cleanup(func() { assert.NoError(t, exec.Command("umount", "--lazy", folder).Run()) })
}
