package source

import (
	"database/sql"
	"errors"
	"log/slog"
	"net/url"
	"path/filepath"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "modernc.org/sqlite" // registers the "sqlite" driver

	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/services/exporter/internal/report"
)

// Set is the open sources, by name.
type Set map[string]*database

type database struct {
	name                     string
	sqlite                   bool
	cursors, lookups, counts *sql.DB
}

func openPool(spec *report.Source, log *slog.Logger) (*sql.DB, error) {
	if spec.MySQLDSN == "" {
		path := (&url.URL{Path: filepath.ToSlash(spec.SQLite)}).EscapedPath()
		return sql.Open("sqlite", "file:"+path+"?mode=ro&_pragma=busy_timeout(10000)&_pragma=query_only(1)")
	}
	cfg, err := mysql.ParseDSN(spec.MySQLDSN)
	if err != nil {
		// The driver's message can quote the password.
		return nil, errors.New("the DSN must look like user:password@tcp(host:3306)/database")
	}
	cfg.InterpolateParams = true
	cfg.MultiStatements = false
	cfg.ParseTime = false
	cfg.AllowAllFiles = false
	cfg.Timeout = 5 * time.Second
	cfg.WriteTimeout = 30 * time.Second
	// A sort may be silent for minutes, so only the export's own deadline ends a read.
	cfg.ReadTimeout = 0
	cfg.Logger = slog.NewLogLogger(log.Handler(), slog.LevelDebug)
	if err := cfg.Apply(mysql.TinyInt1IsBool(false)); err != nil { // a TINYINT(1) may hold 2
		return nil, err
	}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(db.Sessions(connector, readOnly...)), nil
}

// readOnly leaves alone the sql_mode that a report's query was written for, and the limits with which
// a source's owner guards it, such as max_execution_time. Those fail an export, and never shorten it.
var readOnly = []string{
	"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
	// The server drops a cursor that it cannot write to for this long, as during a slow lookup.
	"SET net_write_timeout = 600",
}
