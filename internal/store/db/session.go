package db

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"
)

// everySession undoes whatever would change a statement's result without a word, and may have come
// from the server's defaults, its init_connect or the DSN.
var everySession = []string{
	// A short max_sort_length sorts keys by their start alone. A key has up to 1,020 bytes.
	`SET NAMES utf8mb4, time_zone = '+00:00', autocommit = 1, completion_type = 'NO_CHAIN', sql_auto_is_null = 0,
	 sql_select_limit = 18446744073709551615, group_concat_max_len = 1073741824,
	 max_sort_length = CAST(GREATEST(@@max_sort_length, 1024) AS UNSIGNED)`,
	"COMMIT", // a transaction that init_connect has left open
}

var storeSession = []string{
	// No gap locks, and the guard always sees the latest commit.
	"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ WRITE",
	// wait_timeout makes a frozen process lose its locks. The guards against a careless statement would refuse
	// Sluice's own once the tables have grown. MySQL reads only the first comment, and MariaDB only the second.
	`SET wait_timeout = 20, innodb_lock_wait_timeout = 5, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', unique_checks = 1,
	 sql_safe_updates = 0, max_join_size = 18446744073709551615, sql_big_selects = 1
	 /*!80000 , max_execution_time = 0 */ /*M! , max_statement_time = 0 */`,
}

// Sessions returns a connector to MySQL whose connections read the same rows and text on any server.
// Each then runs the statements of setUp.
func Sessions(connector driver.Connector, setUp ...string) driver.Connector {
	return sessions{connector, slices.Concat(everySession, setUp)}
}

type sessions struct {
	driver.Connector
	setUp []string
}

func (s sessions) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	c, err := s.Connector.Connect(ctx)
	if err != nil {
		return nil, explainTLS(err)
	}
	for _, statement := range s.setUp {
		if _, err := c.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(fmt.Errorf("set up the MySQL session: %w", err), c.Close())
		}
	}
	return c, nil
}
