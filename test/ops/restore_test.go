//go:build stack

package ops

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// backUpMidImport calls backUp while one import is published and the next is half
// staged. The restored cluster must finish that import, and be able to undo it.
func backUpMidImport(t *testing.T, old, restored *cluster.Cluster, backUp func()) {
	server := old.Start("", "SLUICE_APPLIER_ROWS_PER_SECOND=20", "SLUICE_BATCH_ROWS=10")
	mustImport(t, server.Admin, upload(1, "之前"))
	imp, err := server.Admin.Import(t.Context(), upload(2000, "after"))
	require.NoError(t, err)
	progress := func() int {
		imp, err = server.Admin.GetImport(t.Context(), imp.ID, 0)
		require.NoError(t, err)
		return imp.Progress
	}
	wait.Until(t, "some batches", func() bool { return progress() > 20 })
	backUp()
	require.Less(t, progress(), 100)
	server.Kill()

	api := restored.Start("").Admin
	settle := nodetest.Settle(t, api)
	require.Equal(t, events.Success, settle(imp, nil).Status)
	requireValues(t, api, 2000, "after")
	require.Equal(t, events.Success, settle(api.Rollback(t.Context(), imp.ID, client.FollowUp{})).Status)
	requireValues(t, api, 1, "之前")
	d := examine(t, restored)
	require.Zero(t, d.Problems, d.text)
}

func TestAnEmbeddedBackupIsRestored(t *testing.T) {
	t.Parallel()
	old, restored := cluster.Embedded(t), cluster.Embedded(t)
	backUpMidImport(t, old, restored, func() {
		from, to := filepath.Join(old.Dir, "data"), filepath.Join(restored.Dir, "data")
		require.NoError(t, os.Mkdir(to, 0o700))
		db, err := sql.Open("sqlite", filepath.Join(from, "sluice.db"))
		require.NoError(t, err)
		defer db.Close()
		execute(t, db, "VACUUM INTO '"+filepath.Join(to, "sluice.db")+"'")
		require.NoError(t, os.CopyFS(filepath.Join(to, "blobs"), os.DirFS(filepath.Join(from, "blobs"))))
		key, err := os.ReadFile(filepath.Join(from, "secrets-key"))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(to, "secrets-key"), key, 0o600))
	})
}

func TestAMySQLBackupIsRestored(t *testing.T) {
	old := newCluster(t)
	restored := cluster.New(t, "SLUICE_KAFKA_PARTITIONS=2") // with empty topics, since Kafka is not backed up
	backUpMidImport(t, old, restored, func() {
		program, login := stacktest.Getenv(t, "STACK_MYSQL_CLIENT"), "--defaults-file="+stacktest.Getenv(t, "STACK_MYSQL_DEFAULTS_FILE")
		database := func(c *cluster.Cluster) string {
			cfg, err := mysql.ParseDSN(c.DSN)
			require.NoError(t, err)
			return cfg.DBName
		}
		dump := exec.Command(program+"dump", login, "--single-transaction", "--hex-blob", "--set-gtid-purged=OFF", database(old))
		if filepath.Base(program) == "mariadb" {
			dump = exec.Command(program+"-dump", login, "--single-transaction", "--hex-blob", database(old))
		}
		load := exec.Command(program, login, database(restored))
		load.Stdin = strings.NewReader(output(t, dump))
		require.NoError(t, os.CopyFS(restored.Blobs(), os.DirFS(old.Blobs())))
		output(t, load)
	})
}

func TestProcessesMigrateAtOnceAndRefuseANewerSchema(t *testing.T) {
	c := newCluster(t)
	var migrations []*exec.Cmd
	for range 4 {
		cmd := c.Command("migrate")
		cmd.Stderr = t.Output()
		require.NoError(t, cmd.Start())
		migrations = append(migrations, cmd)
	}
	for _, cmd := range migrations {
		assert.NoError(t, cmd.Wait())
	}
	db := openMySQL(t, c.DSN)
	require.Equal(t, count(t, db, "(SELECT DISTINCT version_id FROM schema_migrations) v"), count(t, db, "schema_migrations"), "each ran once")

	execute(t, db, "INSERT INTO schema_migrations (version_id, is_applied) VALUES (9999, TRUE)")
	for _, args := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"migrate"}, {"doctor"}} {
		stdout, stderr, status := c.Run(args...)
		require.Equal(t, 1, status, args)
		require.Regexp(t, `(?is)version 9999.*run the newer Sluice`, stdout+stderr)
	}
}
