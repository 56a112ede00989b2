package db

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
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// DB is a database. Outside Write, each statement is a transaction of its own.
type DB struct {
	Conn
	// Writers are the readers on MySQL, and SQLite's one writing connection.
	readers, Writers *sql.DB
	// MySQL is nil on SQLite.
	MySQL        *mysql.Config
	transactions *prometheus.HistogramVec
	retries      *prometheus.CounterVec
}

// These markers stand for what the engines spell differently.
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
		"{unquote}", "JSON_UNQUOTE",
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
		"{unquote}", "",
		"{keep existing}", "ON CONFLICT DO NOTHING")
)

// OpenSQLite opens, or creates, the database file at path.
func OpenSQLite(path string, reg prometheus.Registerer) (*DB, error) {
	dsn := fileURL(path) + "?_pragma=" + busyTimeout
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
	register(reg, map[string]*sql.DB{"store": reader, "store_writer": writer})
	return newDB(reader, writer, sqliteDialect, reg), nil
}

// ReadSQLite opens a database file that nothing else is using, and writes nothing to it or beside it.
func ReadSQLite(path string) (*DB, error) {
	reader, err := sql.Open("sqlite", fileURL(path)+"?mode=ro&immutable=1")
	if err != nil {
		return nil, err
	}
	return newDB(reader, reader, sqliteDialect, nil), nil
}

func fileURL(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
}

// ErrBadDSN means that a DSN cannot be read, or names no database.
var ErrBadDSN = errors.New("the DSN is not valid")

// OpenMySQL prepares a pool. It does not connect yet.
func OpenMySQL(dsn string, connections int, log *slog.Logger, reg prometheus.Registerer) (*DB, error) {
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
	db, err := Pool(cfg)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	register(reg, map[string]*sql.DB{"store": db})
	d := newDB(db, db, mysqlDialect, reg)
	d.MySQL = cfg
	return d, nil
}

// Pool returns connections of their own, set up as the store's are.
func Pool(cfg *mysql.Config) (*sql.DB, error) {
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(Sessions(connector, storeSession...))
	db.SetConnMaxIdleTime(10 * time.Second) // below wait_timeout
	db.SetConnMaxLifetime(10 * time.Minute)
	return db, nil
}

// Ping checks that the database answers.
func (d *DB) Ping(ctx context.Context) error { return d.readers.PingContext(ctx) }

// Close closes the pools.
func (d *DB) Close() error { return errors.Join(d.readers.Close(), d.Writers.Close()) }

// Location returns what another pool needs to reach the database: a MySQL DSN, or else SQLite's file.
func (d *DB) Location(ctx context.Context) (mysqlDSN, sqliteFile string, err error) {
	if d.MySQL != nil {
		return d.MySQL.FormatDSN(), "", nil
	}
	err = d.Row(ctx, "SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&sqliteFile)
	return "", sqliteFile, err
}

func newDB(readers, writers *sql.DB, dialect *strings.Replacer, reg prometheus.Registerer) *DB {
	d := &DB{Conn: Conn{readers, writers, dialect}, readers: readers, Writers: writers}
	d.transactions = promauto.With(reg).NewHistogramVec(prometheus.HistogramOpts{
		Name: "sluice_write_transaction_seconds", Help: "How long write transactions stayed open.",
		Buckets: []float64{.002, .005, .01, .02, .035, .05, .075, .1, .15, .25, .5, 1, 2.5, 5, 15},
	}, []string{"op"})
	d.retries = promauto.With(reg).NewCounterVec(prometheus.CounterOpts{
		Name: "sluice_retries_total", Help: "Work that failed and was tried again, by cause.",
	}, []string{"cause"})
	// A series that starts at 1 hides its first rise.
	for _, cause := range []string{causeDeadlock, "lock_wait", "connection", "server", "other"} {
		d.retries.WithLabelValues(cause)
	}
	return d
}

func register(reg prometheus.Registerer, pools map[string]*sql.DB) {
	for name, db := range pools {
		prometheus.WrapRegistererWithPrefix("sluice_", reg).MustRegister(collectors.NewDBStatsCollector(db, name))
	}
}
