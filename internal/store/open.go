package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/prometheus/client_golang/prometheus"
	_ "modernc.org/sqlite" // registers the "sqlite" driver

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/secret"
)

// Store is Sluice's database.
type Store struct {
	// Changed fires after a commit in this process that others may be waiting for.
	Changed loop.Signal
	// Noticed fires after a commit in this process that has added to the outbox.
	Noticed loop.Signal

	conn                   // reads
	writer   *sql.DB       // the same pool on MySQL; SQLite's one writing connection
	mysql    *mysql.Config // nil on SQLite
	reporter Reporter
	log      *slog.Logger
	metrics  *metrics
}

// Each query is written once. These markers stand for what the engines spell differently.
var (
	mysqlDialect = strings.NewReplacer(
		"{now}", "CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)",
		"{for update}", "FOR UPDATE",
		"{for share}", "LOCK IN SHARE MODE",
		"{by id}", "FORCE INDEX (PRIMARY)",
		"{by key}", "FORCE INDEX (versions_by_key)",
		"{by operator}", "FORCE INDEX (imports_by_operator)",
		"{by time}", "FORCE INDEX (revisions_by_time)",
		"{by due}", "FORCE INDEX (tasks_by_due)",
		"{then}", "STRAIGHT_JOIN",
		"{keep existing}", "ON DUPLICATE KEY UPDATE id = id")
	sqliteDialect = strings.NewReplacer(
		"{now}", "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
		"{for update}", "", // a transaction holds the whole file
		"{for share}", "",
		"{by id}", "",
		"{by key}", "INDEXED BY versions_by_key",
		"{by operator}", "INDEXED BY imports_by_operator",
		"{by time}", "INDEXED BY revisions_by_time",
		"{by due}", "INDEXED BY tasks_by_due",
		"{then}", "CROSS JOIN",
		"{keep existing}", "ON CONFLICT DO NOTHING")
)

// OpenSQLite opens, or creates, the database file at path.
func OpenSQLite(path string, reporter Reporter, log *slog.Logger, reg prometheus.Registerer) (*Store, error) {
	dsn := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?_pragma=busy_timeout(10000)"
	// secure_delete keeps a value that has since been sealed from lingering in a free page.
	writer, err := sql.Open("sqlite",
		dsn+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=cache_size(-32000)&_pragma=secure_delete(1)")
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	reader, err := sql.Open("sqlite", dsn+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(8)
	reader.SetMaxIdleConns(8)
	s := &Store{conn: conn{reader, sqliteDialect, new(secret.Keys)}, writer: writer, reporter: reporter, log: log}
	s.metrics = newMetrics(reg, map[string]*sql.DB{"store": reader, "store_writer": writer})
	return s, nil
}

// ErrBadDSN means that a DSN cannot be read, or names no database.
var ErrBadDSN = errors.New("the DSN is not valid")

// OpenMySQL prepares a pool. It does not connect yet.
func OpenMySQL(dsn string, connections int, reporter Reporter, log *slog.Logger, reg prometheus.Registerer) (*Store, error) {
	cfg, err := mysql.ParseDSN(dsn)
	if err != nil || cfg.DBName == "" {
		// The driver's message can quote the password.
		return nil, ErrBadDSN
	}
	cfg.InterpolateParams, cfg.RejectReadOnly, cfg.ClientFoundRows = true, true, true
	cfg.MultiStatements, cfg.AllowAllFiles = false, false
	cfg.MaxAllowedPacket = 0 // ask the server
	// COMMIT ignores its context, so only these end a call on a dead link.
	cfg.Timeout, cfg.ReadTimeout, cfg.WriteTimeout = 5*time.Second, 15*time.Second, 15*time.Second
	cfg.Logger = slog.NewLogLogger(log.Handler(), slog.LevelDebug)
	db, err := pool(cfg)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	s := &Store{conn: conn{db, mysqlDialect, new(secret.Keys)}, writer: db, mysql: cfg, reporter: reporter, log: log}
	s.metrics = newMetrics(reg, map[string]*sql.DB{"store": db})
	return s, nil
}

func pool(cfg *mysql.Config) (*sql.DB, error) {
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(Sessions(connector, storeSession...))
	db.SetConnMaxIdleTime(10 * time.Second) // below wait_timeout
	db.SetConnMaxLifetime(10 * time.Minute)
	return db, nil
}

// Keys returns the keys that the store seals secrets with, which seal nothing until they are unwrapped.
func (s *Store) Keys() *secret.Keys { return s.keys }

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.(*sql.DB).PingContext(ctx) }

// Close closes the pools.
func (s *Store) Close() error { return errors.Join(s.db.(*sql.DB).Close(), s.writer.Close()) }
