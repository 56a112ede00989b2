package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/sluice/sluice/internal/model"
)

var (
	// ErrNotFound means that a query for one row found none.
	ErrNotFound = errors.New("not found")
	// ErrMovedOn means that the work is no longer the caller's: its phase has changed, or its lease has passed to another worker.
	ErrMovedOn = errors.New("the work has moved on")
)

const causeDeadlock = "deadlock"

// lostConnection are the ways in which the driver reports a session that has ended. It gives
// ErrBusyBuffer when the server has closed an idle session, and the notice of that is still unread.
var lostConnection = []error{
	mysql.ErrInvalidConn, mysql.ErrBusyBuffer, driver.ErrBadConn, sql.ErrConnDone, io.ErrUnexpectedEOF, context.DeadlineExceeded,
}

// serverTrouble are the errors of a server that is busy, full, stopping or being replaced, and of a proxy in front of one.
var serverTrouble = []uint16{
	1040, 1135, 1203, 1226, 1637, // out of connections, threads, an account's allowance or transactions
	1053, 3032, 3168, // shutting down, in offline_mode, or not available
	1152, 1184, 1317, 1927, 3169, 4031, // the statement or the session was ended
	1158, 1159, 1160, 1161, // the link broke
	1290, 1792, 1836, 1874, // read-only, as a demoted primary is
	3, 1021, 1026, 1030, 1114, 1598, // its disk is full or failing
	1412,             // a table was rebuilt meanwhile
	1047, 1180, 1181, // Galera: the node is not ready, or left the cluster during a commit or a rollback
	3100, 3101, 3796, 3797, 3798, 4094, // Group Replication: the member is out of its group, or the primary is changing
	2002, 2003, 2006, 2013, // a proxy passes on its own failure to reach the server
	9001, 9002, 9004, // ProxySQL has no server to offer
}

// Cause names a transient database error: deadlock, lock_wait, connection or
// server. It returns "" for any other error.
func Cause(err error) string {
	if my, ok := errors.AsType[*mysql.MySQLError](err); ok {
		switch my.Number {
		case 1213, 1020:
			return causeDeadlock
		case 1205, 3572:
			return "lock_wait"
		}
		if slices.Contains(serverTrouble, my.Number) {
			return "server"
		}
		return ""
	}
	if lite, ok := errors.AsType[*sqlite.Error](err); ok && lite.Code()&0xff == sqlite3.SQLITE_BUSY {
		return "lock_wait"
	}
	for _, lost := range lostConnection {
		if errors.Is(err, lost) {
			return "connection"
		}
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return "connection"
	}
	return ""
}

// markTransient marks an error that trying again may cure, so that callers need not know the database's codes.
func markTransient(err error) error {
	if err == nil || Cause(err) == "" || errors.Is(err, model.ErrUnavailable) {
		return err
	}
	return model.Unavailable(err)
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

// Duplicate reports whether err is a clash on a unique key.
func Duplicate(err error) bool {
	if my, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return my.Number == 1062
	}
	lite, ok := errors.AsType[*sqlite.Error](err)
	return ok && (lite.Code() == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY || lite.Code() == sqlite3.SQLITE_CONSTRAINT_UNIQUE)
}

// MissingTable reports whether err is about a table that does not exist.
func MissingTable(err error) bool {
	if my, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return my.Number == 1146
	}
	return err != nil && strings.Contains(err.Error(), "no such table")
}

// Denied reports whether err means that the account lacks a privilege.
func Denied(err error) bool {
	my, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains([]uint16{1044, 1142, 1143, 1227}, my.Number)
}
