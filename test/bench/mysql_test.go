//go:build bench

package bench

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

func openDurable(t *testing.T, dsn string) *sql.DB {
	db, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	var durable bool
	require.NoError(t, db.QueryRow("SELECT @@log_bin AND @@sync_binlog = 1 AND @@innodb_flush_log_at_trx_commit = 1").Scan(&durable))
	require.True(t, durable, "the binary log and durable commits must be on")
	return db
}

func run(t *testing.T, db *sql.DB, statement string) int64 {
	result, err := db.Exec(statement)
	require.NoError(t, err)
	n, err := result.RowsAffected()
	require.NoError(t, err)
	return n
}

// quiet waits until MySQL has written out what earlier work left in memory, so that no measurement pays for another.
func quiet(t *testing.T, db *sql.DB) {
	var before string
	require.NoError(t, db.QueryRow("SELECT @@innodb_max_dirty_pages_pct").Scan(&before))
	run(t, db, "SET GLOBAL innodb_max_dirty_pages_pct = 0")
	defer run(t, db, "SET GLOBAL innodb_max_dirty_pages_pct = "+before)
	wait.Within(time.Minute, func() bool {
		var name string
		var dirty int
		require.NoError(t, db.QueryRow("SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_pages_dirty'").Scan(&name, &dirty))
		return dirty < 500
	})
}

// writers is how many connections Sluice stages on by default, and so how many each baseline gets.
const writers = 2

// plainTable has as many indexes as Sluice's table of versions, and keeps no history.
const plainTable = `CREATE TABLE plain (app VARCHAR(64), env VARCHAR(32), k VARCHAR(255), value MEDIUMTEXT, description VARCHAR(1024),
	PRIMARY KEY (app, env, k), KEY (k)) COLLATE utf8mb4_bin`

// rowByRow is the usual fix for a long transaction: 500 rows to a transaction, and for
// each an upsert and an update of the import's progress, both prepared.
func rowByRow(t *testing.T, db *sql.DB, d table) time.Duration {
	run(t, db, "CREATE TABLE progress (id INT PRIMARY KEY, done INT) SELECT 1 AS id, 0 AS done")
	defer run(t, db, "DROP TABLE progress")
	rows := slices.Collect(d.all())
	return timed(func() {
		for chunk := range slices.Chunk(rows, 500) {
			tx, err := db.Begin()
			require.NoError(t, err)
			upsert, err := tx.Prepare("INSERT INTO plain (app, env, k, value, description) VALUES (?, 'prod', ?, ?, ?) ON DUPLICATE KEY UPDATE value = VALUES(value)")
			require.NoError(t, err)
			update, err := tx.Prepare("UPDATE progress SET done = done + 1 WHERE id = 1")
			require.NoError(t, err)
			for _, r := range chunk {
				_, err = upsert.Exec(r.app, r.key, r.value, r.note)
				require.NoError(t, err)
				_, err = update.Exec()
				require.NoError(t, err)
			}
			require.NoError(t, tx.Commit())
		}
	})
}

// upserts is what a good engineer would write: 500 rows to a statement, in the order of the file. Making the statements is not timed.
func upserts(t *testing.T, db *sql.DB, d table) time.Duration {
	var statements []string
	for chunk := range slices.Chunk(slices.Collect(d.all()), 500) {
		var values []string
		for _, r := range chunk {
			values = append(values, fmt.Sprintf("('%s','prod','%s','%s','%s')", r.app, r.key, r.value, r.note))
		}
		statements = append(statements, "INSERT INTO plain VALUES "+strings.Join(values, ",")+
			" ON DUPLICATE KEY UPDATE value = VALUES(value), description = VALUES(description)")
	}
	return runAll(t, db, statements)
}

// loadData fills a copy of Sluice's own table, from a file for each writer.
func loadData(t *testing.T, db *sql.DB, d table) time.Duration {
	var before string
	require.NoError(t, db.QueryRow("SELECT @@local_infile").Scan(&before))
	run(t, db, "SET GLOBAL local_infile = 1")
	defer run(t, db, "SET GLOBAL local_infile = "+before)
	run(t, db, "CREATE TABLE loaded LIKE versions")
	defer run(t, db, "DROP TABLE loaded")
	var statements []string
	for share := range slices.Chunk(slices.Collect(d.all()), d.rows/writers) {
		file := writeCSV(t, slices.Values(share))
		mysql.RegisterLocalFile(file)
		statements = append(statements, "LOAD DATA LOCAL INFILE '"+file+`' INTO TABLE loaded FIELDS TERMINATED BY ',' IGNORE 1 LINES
			(@app, @env, k, value, description)
			SET ns = SUBSTRING_INDEX(@app, '-', -1), rev = 1, hot_reload = 0, secret = 0, deleted = 0, replaces = 0`)
	}
	took := runAll(t, db, statements)
	var rows int
	require.NoError(t, db.QueryRow("SELECT COUNT(*) FROM loaded").Scan(&rows))
	require.Equal(t, d.rows, rows)
	return took
}

// floor sends ready-made 500-row inserts to a copy of Sluice's own table, in key order, which is MySQL's quickest.
func floor(t *testing.T, db *sql.DB, d table) time.Duration {
	run(t, db, "CREATE TABLE bare LIKE versions")
	defer run(t, db, "DROP TABLE bare")
	rows := slices.SortedFunc(d.all(), func(a, b row) int { return cmp.Or(a.namespace-b.namespace, strings.Compare(a.key, b.key)) })
	var statements []string
	for chunk := range slices.Chunk(rows, 500) {
		var values []string
		for _, r := range chunk {
			values = append(values, fmt.Sprintf("(%d,1,'%s','%s','%s',0,0,0,0,0)", r.namespace, r.key, r.value, r.note))
		}
		statements = append(statements, "INSERT INTO bare (ns, rev, k, value, description, hot_reload, secret, deleted, replaces, sealed) VALUES "+strings.Join(values, ","))
	}
	return runAll(t, db, statements)
}

// runAll is the time that the writers take over some statements.
func runAll(t *testing.T, db *sql.DB, statements []string) time.Duration {
	return timed(func() {
		var running errgroup.Group
		running.SetLimit(writers)
		for _, statement := range statements {
			running.Go(func() error {
				_, err := db.Exec(statement)
				return err
			})
		}
		require.NoError(t, running.Wait())
	})
}

// mysqlQuick has MySQL's own client write a query's rows to a file.
func mysqlQuick(t *testing.T, dsn, query string, atLeastBytes int) time.Duration {
	cfg, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	out, err := os.Create(filepath.Join(t.TempDir(), "rows.tsv"))
	require.NoError(t, err)
	defer out.Close()
	cmd := exec.Command(stacktest.Getenv(t, "STACK_MYSQL_CLIENT"), "--defaults-file="+stacktest.Getenv(t, "STACK_MYSQL_DEFAULTS_FILE"),
		"--quick", "--batch", "--execute", query, cfg.DBName)
	cmd.Stdout, cmd.Stderr = out, t.Output()
	took := timed(func() { require.NoError(t, cmd.Run()) })
	info, err := out.Stat()
	require.NoError(t, err)
	require.Greater(t, info.Size(), int64(atLeastBytes))
	return took
}
