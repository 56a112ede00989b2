package health

import (
	"context"
	"errors"

	"github.com/go-sql-driver/mysql"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// Server is what Sluice depends on in a MySQL or MariaDB server.
type Server struct {
	Version, Database string
	// SessionMode is the sql_mode of Sluice's own connections, and GlobalMode everyone else's.
	SessionMode, GlobalMode string
	ReadOnly, LogBin        bool
	BinlogFormat            string
	FlushLogAtCommit        int
	MaxPacket               int64
}

// ReadServer reads the server's settings.
func ReadServer(ctx context.Context, s *store.Store) (*Server, error) {
	return db.One(ctx, s.DB.Conn, func(v *Server) []any {
		return []any{&v.Version, &v.Database, &v.SessionMode, &v.GlobalMode, &v.ReadOnly, &v.LogBin, &v.BinlogFormat, &v.FlushLogAtCommit,
			&v.MaxPacket}
	}, `SELECT VERSION(), DATABASE(), @@session.sql_mode, @@global.sql_mode, CONCAT(@@read_only) NOT IN ('0', 'OFF'), @@log_bin,
		@@binlog_format, @@innodb_flush_log_at_trx_commit, @@max_allowed_packet`)
}

// Tables names Sluice's tables.
var Tables = []string{
	"audit", "callbacks", "data_keys", "duties", "export_needs", "followers", "heads", "import_credits", "import_namespaces",
	"imports", "instances", "ledger", "moves", "namespace_queue", "namespaces", "outbox", "proposal_namespaces", "recorded_settings",
	"recovery", "retirements", "revisions", "rollbacks", "rollout_steps", "rollout_versions", "sealing_queue", "set_namespaces", "tasks",
	"trackers", "trims", "versions", "watermarks",
}

// Engines returns the storage engine of each table in the database that the account can see.
func Engines(ctx context.Context, s *store.Store) (map[string]string, error) {
	tables, err := db.List(ctx, s.DB.Conn, func(t *[2]string) []any { return []any{&t[0], &t[1]} },
		"SELECT table_name, COALESCE(engine, '') FROM information_schema.tables WHERE table_schema = DATABASE()")
	engines := make(map[string]string, len(tables))
	for _, t := range tables {
		engines[t[0]] = t[1]
	}
	return engines, err
}

// MissingPrivileges names the kinds of write that the account is denied. Its statements match no row.
func MissingPrivileges(ctx context.Context, s *store.Store) (missing []string, err error) {
	for _, probe := range [][2]string{
		{"INSERT", "INSERT INTO duties SELECT * FROM duties WHERE 1 = 0"},
		{"UPDATE", "UPDATE duties SET epoch = epoch WHERE 1 = 0"},
		{"DELETE", "DELETE FROM duties WHERE 1 = 0"},
	} {
		if err := s.DB.Exec(ctx, probe[1]); db.Denied(err) {
			missing = append(missing, probe[0])
		} else if err != nil {
			return nil, err
		}
	}
	return missing, nil
}

// Transaction is an open InnoDB transaction, in any database of the server.
type Transaction struct {
	// Connection is the id that KILL takes.
	Connection           int64
	User, Host, Database string
	// Verb is the first word of the running statement, or empty if there is none. The rest can hold a secret.
	Verb                             string
	Seconds, RowsLocked, RowsWritten int64
	Waiting                          bool
}

// Unshowable reports whether err is MySQL 9's refusal to show any transaction while one of them runs a statement
// with an emoji or binary data. Such an error quotes that statement, so it must not be printed.
func Unshowable(err error) bool {
	my, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && my.Number == 3854
}

// Transactions lists the open transactions, oldest first. It needs the PROCESS privilege.
func Transactions(ctx context.Context, s *store.Store) ([]Transaction, error) {
	// trx_started is in the server's own time zone, whatever the session's is.
	open, err := db.List(ctx, s.DB.Conn, func(t *Transaction) []any {
		return []any{&t.Connection, &t.Verb, &t.Seconds, &t.RowsLocked, &t.RowsWritten, &t.Waiting}
	}, `SELECT trx_mysql_thread_id, COALESCE(REGEXP_SUBSTR(trx_query, '[A-Za-z]+'), ''),
		TIMESTAMPDIFF(SECOND, trx_started, CONVERT_TZ(NOW(), '+00:00', 'SYSTEM')), trx_rows_locked, trx_rows_modified, trx_state = 'LOCK WAIT'
		FROM information_schema.innodb_trx ORDER BY trx_started`)
	if err != nil {
		return nil, err
	}
	processes, err := db.Processes(ctx, s.DB.Writers)
	if err != nil {
		return nil, err
	}
	byID := make(map[int64]db.Process, len(processes))
	for _, p := range processes {
		byID[p.ID] = p
	}
	for i, t := range open {
		p := byID[t.Connection]
		open[i].User, open[i].Host, open[i].Database = p.User, p.Host, p.Database
	}
	return open, nil
}

// Blockers returns, by connection, the connections that each waiting transaction waits for.
func Blockers(ctx context.Context, s *store.Store, mariaDB bool) (map[int64][]int64, error) {
	waits := "SELECT requesting_engine_transaction_id waiter, blocking_engine_transaction_id holder FROM performance_schema.data_lock_waits"
	if mariaDB {
		waits = "SELECT requesting_trx_id waiter, blocking_trx_id holder FROM information_schema.innodb_lock_waits"
	}
	pairs, err := db.List(ctx, s.DB.Conn, func(p *[2]int64) []any { return []any{&p[0], &p[1]} },
		`SELECT DISTINCT a.trx_mysql_thread_id, b.trx_mysql_thread_id FROM (`+waits+`) w
		JOIN information_schema.innodb_trx a ON a.trx_id = w.waiter JOIN information_schema.innodb_trx b ON b.trx_id = w.holder`)
	blockers := map[int64][]int64{}
	for _, p := range pairs {
		blockers[p[0]] = append(blockers[p[0]], p[1])
	}
	return blockers, err
}
