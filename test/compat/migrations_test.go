package compat

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

const migrationsList = "migrations.txt"

// A database that has run a migration never runs it again, so an edit would reach new databases alone.
func TestReleasedMigrationsAreNotEdited(t *testing.T) {
	migrations := os.DirFS(filepath.Join(cluster.Root(), "internal", "store", "migrations"))
	names, err := fs.Glob(migrations, "*/*.sql")
	require.NoError(t, err)
	var lines []string
	for _, name := range names {
		content, err := fs.ReadFile(migrations, name)
		require.NoError(t, err)
		text := strings.ReplaceAll(string(content), "\r\n", "\n") // git may check it out either way
		lines = append(lines, fmt.Sprintf("%s has the SHA-256 %x", name, sha256.Sum256([]byte(text))))
	}
	keepsAll(t, migrationsList, lines)
}
