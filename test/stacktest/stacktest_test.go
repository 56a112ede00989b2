//go:build stack

package stacktest_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/stacktest"
)

func open(t *testing.T, dsn string) *sql.DB {
	db, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func TestDatabaseEndsWithItsTest(t *testing.T) {
	var dsn string
	t.Run("user", func(t *testing.T) {
		dsn = stacktest.MySQL(t)
		require.NoError(t, open(t, dsn).Ping())
	})
	require.ErrorContains(t, open(t, dsn).Ping(), "Unknown database")
}

func TestPrivateMySQLKeepsACommitThroughACrash(t *testing.T) {
	stack := stacktest.Private(t, stacktest.Only(stacktest.MySQLServer))
	db := open(t, stack.DSN())
	_, err := db.Exec("CREATE TABLE kept AS SELECT 7 AS n")
	require.NoError(t, err)

	stack.Kill(stacktest.MySQLServer)
	require.Error(t, db.Ping())
	stack.Start(stacktest.MySQLServer)

	var n int
	require.NoError(t, db.QueryRow("SELECT n FROM kept").Scan(&n))
	require.Equal(t, 7, n)
}
