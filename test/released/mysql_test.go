//go:build stack

package released

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

func TestAReleasedMySQLBackupStillWorks(t *testing.T) {
	forEachFormat(t, func(t *testing.T, format string) { exercise(t, unpackMySQL(t, format)) })
}

// unpackMySQL restores a format's dump and blobs, beside empty topics.
func unpackMySQL(t *testing.T, format string) fixture {
	source := filepath.Join("testdata", format, "mysql")
	c := cluster.New(t, keepForEver...)
	copyFolder(t, c.Blobs(), filepath.Join(source, "blobs"))

	dump, err := os.ReadFile(filepath.Join(source, "dump.sql"))
	require.NoError(t, err)
	cfg, err := mysql.ParseDSN(c.DSN)
	require.NoError(t, err)
	cfg.MultiStatements = true
	db, err := sql.Open("mysql", cfg.FormatDSN())
	require.NoError(t, err)
	defer db.Close()
	// The dump names the collation of the session that made the view, which MariaDB lacks. No column has it.
	_, err = db.ExecContext(t.Context(), strings.ReplaceAll(string(dump), "utf8mb4_0900_ai_ci", "utf8mb4_general_ci"))
	require.NoError(t, err)

	// On a clock behind the one that made the dump, the dead process's leases would not have run out.
	for _, table := range []string{"imports", "duties"} {
		_, err = db.ExecContext(t.Context(), "UPDATE "+table+" SET due_at = LEAST(due_at, ?)", time.Now().UnixMilli())
		require.NoError(t, err)
	}
	return newFixture(t, c, source)
}
