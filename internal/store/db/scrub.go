package db

import (
	"context"
	"errors"
)

// busyTimeout is how long SQLite waits for another connection.
const busyTimeout = "busy_timeout(10000)"

// EmptyLog empties SQLite's write-ahead log, which holds what was replaced. It reports false if a read in progress
// still needs the log. On MySQL it does nothing.
func (d *DB) EmptyLog(ctx context.Context) (emptied bool, err error) {
	if d.MySQL != nil {
		return true, nil
	}
	writer, err := d.Writers.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer writer.Close()
	// Nobody can write while this waits for a reader, and an export may read for minutes.
	if _, err := writer.ExecContext(ctx, "PRAGMA busy_timeout(50)"); err != nil {
		return false, err
	}
	var busy bool
	err = writer.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int))
	_, restoreErr := writer.ExecContext(context.WithoutCancel(ctx), "PRAGMA "+busyTimeout)
	return err == nil && !busy, errors.Join(err, restoreErr)
}

// Compact rewrites a SQLite file, so that nothing that was replaced is left in it or in its log. On MySQL it does nothing.
func (d *DB) Compact(ctx context.Context) error {
	if d.MySQL != nil {
		return nil
	}
	if err := d.Exec(ctx, "VACUUM"); err != nil {
		return err
	}
	return d.Exec(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
}
