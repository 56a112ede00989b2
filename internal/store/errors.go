package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var (
	// ErrNotFound means that the thing asked for does not exist.
	ErrNotFound = errors.New("not found")
	// ErrMovedOn means that the work is no longer the caller's: its phase has
	// changed, or its lease has passed to another worker.
	ErrMovedOn = errors.New("the work has moved on")
	// ErrBelowFloor means that retention has removed a revision that is needed.
	ErrBelowFloor = errors.New("the revision has been removed by retention")
	// ErrStale means that a preview's namespaces have changed since it was made.
	ErrStale = errors.New("the configuration has changed since this preview was made; preview again")
)

// HeldError means that an import holds the namespace.
type HeldError struct{ ImportID, Operator string }

func (e *HeldError) Error() string {
	return fmt.Sprintf("import %s by %s holds this namespace; wait for it to finish, or run: sluice cancel %s", e.ImportID, e.Operator, e.ImportID)
}

const causeDeadlock = "deadlock"

// Cause names a transient database error: deadlock, lock_wait, connection or
// server. It returns "" for any other error.
func Cause(err error) string {
	if my, ok := errors.AsType[*mysql.MySQLError](err); ok {
		switch my.Number {
		case 1213, 1020:
			return causeDeadlock
		case 1205, 3572:
			return "lock_wait"
		case 1040, 1053, 1203, 1290, 1317, 1792, 1836, 1927, 4031:
			return "server"
		}
		return ""
	}
	if lite, ok := errors.AsType[*sqlite.Error](err); ok && lite.Code()&0xff == sqlite3.SQLITE_BUSY {
		return "lock_wait"
	}
	// The buffer is busy when the server's farewell to an idle session came in behind its last reply.
	for _, lost := range []error{mysql.ErrInvalidConn, mysql.ErrBusyBuffer, driver.ErrBadConn, sql.ErrConnDone, io.ErrUnexpectedEOF, context.DeadlineExceeded} {
		if errors.Is(err, lost) {
			return "connection"
		}
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return "connection"
	}
	return ""
}

// Refused says why the database will never take some rows, or returns "" if
// trying again might work. Only errors known to be about the rows count: a full
// disk or a lost privilege must not fail a batch. The server's own text is left
// out, because it can quote a secret.
func Refused(err error) string {
	if my, ok := errors.AsType[*mysql.MySQLError](err); ok {
		reason := map[uint16]string{
			1048: "a missing value", 1062: "a duplicate entry", 1153: "a packet that is too large",
			1264: "a value out of range", 1292: "an incorrect value", 1366: "an incorrect value",
			1390: "too many placeholders", 1406: "a value that is too long", 1452: "a foreign key",
			3819: "a check constraint", 4025: "a check constraint",
		}[my.Number]
		if my.Number == 1644 || string(my.SQLState[:]) == "45000" {
			reason = "a trigger"
		}
		if reason != "" {
			return fmt.Sprintf("%s (MySQL error %d)", reason, my.Number)
		}
	}
	if lite, ok := errors.AsType[*sqlite.Error](err); ok && lite.Code()&0xff == sqlite3.SQLITE_CONSTRAINT {
		return fmt.Sprintf("a constraint or trigger (SQLite error %d)", lite.Code())
	}
	return ""
}

func duplicate(err error) bool {
	if my, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return my.Number == 1062
	}
	lite, ok := errors.AsType[*sqlite.Error](err)
	return ok && (lite.Code() == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY || lite.Code() == sqlite3.SQLITE_CONSTRAINT_UNIQUE)
}
