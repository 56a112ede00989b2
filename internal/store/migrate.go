package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"

	"github.com/sluice/sluice/internal/store/db"
)

//go:embed migrations
var migrations embed.FS

const versionTable = "schema_migrations"

// addVersionZero mends a version table that is empty, which goose refuses. MySQL commits the table
// before goose has written its first row, so a kill can come between the two.
const addVersionZero = "INSERT INTO " + versionTable + " (version_id, is_applied) SELECT 0, 1 FROM (SELECT COUNT(*) AS n FROM " +
	versionTable + ") versions WHERE n = 0"

// SchemaError means that the database's schema is not the one that this binary needs.
type SchemaError struct{ Have, Want int64 }

func (e *SchemaError) Error() string {
	return fmt.Sprintf("the database schema does not fit this binary: it is version %d and this binary knows %d", e.Have, e.Want)
}

// ErrMigrationLocked means that waiting for another process's migration timed out.
var ErrMigrationLocked = errors.New("another process has been migrating the database for ten minutes")

// SchemaVersion returns the database's schema version and the one that this binary needs.
func (s *Store) SchemaVersion(ctx context.Context) (have, want int64, err error) {
	files, err := fs.Glob(migrations, "migrations/mysql/*.sql")
	if err != nil {
		return 0, 0, err
	}
	if want, err = goose.NumericComponent(files[len(files)-1]); err != nil {
		return 0, 0, err
	}
	err = s.DB.Row(ctx, "SELECT COALESCE(MAX(version_id), 0) FROM "+versionTable).Scan(&have)
	if db.MissingTable(err) {
		err = nil
	}
	return have, want, err
}

// checkEngine refuses TiDB, which either refuses a shared lock or, if it is told to, pretends to take one.
func (s *Store) checkEngine(ctx context.Context) error {
	if s.DB.MySQL == nil {
		return nil
	}
	version, err := db.Value[string](ctx, s.DB.Conn, "SELECT VERSION()")
	if strings.Contains(version, "TiDB") {
		return errors.New("the database is TiDB, which lacks the LOCK IN SHARE MODE that keeps an import whole; use MySQL or MariaDB")
	}
	return err
}

// checkSchema returns a SchemaError unless the schema is current.
func (s *Store) checkSchema(ctx context.Context) error {
	have, want, err := s.SchemaVersion(ctx)
	if err == nil && have != want {
		return &SchemaError{have, want}
	}
	return err
}

// Migrate brings the schema up to date. Several processes may call it at once.
// On a current schema it only reads, so it needs no right to change tables.
func (s *Store) Migrate(ctx context.Context) error {
	if err := s.checkEngine(ctx); err != nil {
		return err
	}
	if have, want, err := s.SchemaVersion(ctx); err != nil {
		return err
	} else if have >= want {
		return s.checkSchema(ctx)
	}
	if s.DB.MySQL == nil {
		return s.migrate(ctx, goose.DialectSQLite3, "migrations/sqlite", s.DB.Writers)
	}
	cfg := s.DB.MySQL.Clone()
	cfg.ReadTimeout = 0 // changing a large table takes as long as it takes
	pool, err := db.Pool(cfg)
	if err != nil {
		return err
	}
	defer pool.Close() // which also frees the lock
	holder, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer holder.Close()
	if _, err := holder.ExecContext(ctx, "SET wait_timeout = 86400"); err != nil {
		return err
	}
	var locked bool
	if err := holder.QueryRowContext(ctx, "SELECT GET_LOCK(?, 600)", "sluice:"+db.Digest(cfg.DBName)[:32]).Scan(&locked); err != nil {
		return err
	}
	if !locked {
		return ErrMigrationLocked
	}
	return s.migrate(ctx, goose.DialectMySQL, "migrations/mysql", pool)
}

func (s *Store) migrate(ctx context.Context, dialect goose.Dialect, dir string, pool *sql.DB) error {
	files, err := fs.Sub(migrations, dir)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, files, goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := pool.ExecContext(ctx, addVersionZero); err != nil && !db.MissingTable(err) {
		return fmt.Errorf("migrate the database: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return s.checkSchema(ctx)
}
