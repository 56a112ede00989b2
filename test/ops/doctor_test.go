//go:build stack

package ops

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node/doctor"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

type diagnosis struct {
	doctor.Report
	text string
}

func examine(t *testing.T, c *cluster.Cluster, flags ...string) (d diagnosis) {
	t.Helper()
	stdout, stderr, status := c.Run(append([]string{"doctor", "--json"}, flags...)...)
	require.NoError(t, json.Unmarshal([]byte(stdout), &d.Report), stderr)
	require.Equal(t, min(d.Problems, 1), status)
	for _, f := range d.Findings {
		require.Equal(t, f.Level != doctor.OK, f.Advice != "", f)
		d.text += fmt.Sprintf("%s %s: %s → %s\n", f.Level, f.Check, f.Message, f.Advice)
	}
	return d
}

// awaitFindings runs doctor until its findings match every pattern at once.
func awaitFindings(t *testing.T, c *cluster.Cluster, flags []string, patterns ...string) (d diagnosis) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Log(d.text)
		}
	}()
	wait.Until(t, fmt.Sprint(patterns), func() bool {
		d = examine(t, c, flags...)
		return !slices.ContainsFunc(patterns, func(p string) bool { return !regexp.MustCompile(p).MatchString(d.text) })
	})
	return d
}

func TestDoctorNamesALongTransactionAndWhoWaitsForIt(t *testing.T) {
	c := newCluster(t)
	require.Regexp(t, `problem schema: .* → Run: sluice migrate`, examine(t, c).text)
	server := c.Start("")
	mustImport(t, server.Admin, upload(3, "1"))
	require.Zero(t, awaitFindings(t, c, nil, `ok topics`, `ok lag: group \S+applier: members 1, lag 0`, `ok outbox: unsent events: 0`).Problems)

	db := openMySQL(t, c.DSN)
	tx, err := db.Begin()
	require.NoError(t, err)
	defer func() { _ = tx.Rollback() }()
	var connection int
	require.NoError(t, tx.QueryRow("SELECT CONNECTION_ID() FROM namespaces FOR UPDATE").Scan(&connection))
	flags := []string{"--transaction-age", "1s"}
	awaitFindings(t, c, flags, fmt.Sprintf(`warning transactions: connection %d .* open for (\d+m)?\d+s and is idle.*KILL %[1]d\n`, connection))

	waited := make(chan error, 1)
	go func() { _, err := db.Exec("UPDATE namespaces SET holder = NULL WHERE app <> 'hunter2'"); waited <- err }()
	d := awaitFindings(t, c, flags, fmt.Sprintf(`problem transactions: connection %d .* wait for it: 1 .*KILL %[1]d\n`, connection), `is waiting for a lock`)
	require.NotContains(t, d.text, "hunter2")
	execute(t, db, fmt.Sprint("KILL ", connection))
	require.NoError(t, <-waited, "following the advice ends the wait")
}

// MySQL 9 cannot show transactions while one runs a statement with an emoji, and its error quotes that statement.
func TestDoctorCopesWithAnEmojiInAnotherSessionsStatement(t *testing.T) {
	c := newCluster(t)
	output(t, c.Command("migrate"))
	db := openMySQL(t, c.DSN)
	execute(t, db, "INSERT INTO recovery (id) VALUES (1)")
	tx, err := db.Begin()
	require.NoError(t, err)
	defer func() { _ = tx.Rollback() }()
	_, err = tx.Exec("UPDATE recovery SET revision = 1")
	require.NoError(t, err)
	waited := make(chan error, 1)
	go func() { _, err := db.Exec("UPDATE recovery SET revision = LENGTH('😀')"); waited <- err }()

	var database string
	require.NoError(t, db.QueryRow("SELECT DATABASE()").Scan(&database))
	listed := `database "` + database + `".* is waiting for a lock`
	explained := `warning transactions: .* emoji .* → .*SHOW ENGINE INNODB STATUS`
	d := awaitFindings(t, c, []string{"--transaction-age", "0s"}, listed+"|"+explained)
	require.NotContains(t, d.text, "could not be made")
	require.NotContains(t, d.text, `\xF0`)
	var unused, status string
	require.NoError(t, db.QueryRow("SHOW ENGINE INNODB STATUS").Scan(&unused, &unused, &status))
	require.Contains(t, status, "TRANSACTIONS", "the advice can be followed")
	require.NoError(t, tx.Rollback())
	require.NoError(t, <-waited)
}

func TestDoctorNamesStuckWorkAndItsCause(t *testing.T) {
	c := newCluster(t)
	api := c.Start("ingest").Admin
	first, err := api.Import(t.Context(), upload(3, "1"))
	require.NoError(t, err)
	second, err := api.Import(t.Context(), upload(3, "2"))
	require.NoError(t, err)
	flags := []string{"--stuck-after", "0s"}
	awaitFindings(t, c, flags,
		`import `+first.ID+` by admin has been staging .* an applier`,
		`import `+second.ID+` by admin has been waiting .* waits for import `+first.ID,
		`problem lag: nobody in group \S+applier`)
	c.Start("applier")
	awaitFindings(t, c, flags, `ok imports: 0 under way`, `problem outbox: .* unsent events: 4 .* notifier`)
}

func TestDoctorTurnsRefusalsIntoFindings(t *testing.T) {
	c := newCluster(t)
	db := openMySQL(t, c.DSN)
	cfg, err := mysql.ParseDSN(c.DSN)
	require.NoError(t, err)
	cfg.User, cfg.Passwd = cfg.DBName, rand.Text()
	account := "'" + cfg.User + "'@'127.0.0.1'"
	execute(t, db, "CREATE USER "+account+" IDENTIFIED BY '"+cfg.Passwd+"'")
	t.Cleanup(func() { execute(t, db, "DROP USER "+account) })
	c.Env = append(c.Env, "SLUICE_MYSQL_DSN="+cfg.FormatDSN())
	// docs/deploy.md lists these for migrating.
	const more = "UPDATE, DELETE, CREATE, ALTER, INDEX, DROP, CREATE VIEW"
	execute(t, db, "GRANT SELECT, INSERT, "+more+" ON "+cfg.DBName+".* TO "+account)
	output(t, c.Command("migrate"))

	execute(t, db, "REVOKE "+more+" ON "+cfg.DBName+".* FROM "+account)
	execute(t, db, "ALTER TABLE ledger ENGINE=MyISAM")
	d := examine(t, c)
	require.Regexp(t, `warning transactions: .* PROCESS privilege → .*GRANT PROCESS`, d.text)
	require.Regexp(t, `problem schema: the account may not UPDATE or DELETE`, d.text)
	require.Regexp(t, `problem schema: the table ledger uses MyISAM.* → Run: ALTER TABLE ledger ENGINE=InnoDB`, d.text)

	// These four are all that the services need.
	execute(t, db, "GRANT UPDATE, DELETE ON "+cfg.DBName+".* TO "+account)
	execute(t, db, "ALTER TABLE ledger ENGINE=InnoDB")
	server := c.Start("")
	mustImport(t, server.Admin, upload(3, "1"))
	require.Zero(t, server.Stop())

	cfg.Addr = fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	c.Env = append(c.Env, "SLUICE_MYSQL_DSN="+cfg.FormatDSN(), "SLUICE_KAFKA_BROKERS="+cfg.Addr)
	d = examine(t, c)
	require.Regexp(t, `(?s)problem database: MySQL cannot be used.*problem topics: Kafka cannot be inspected.*ok blobs`, d.text)
	require.NotContains(t, d.text, cfg.Passwd)
}
