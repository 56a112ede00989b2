package db

import (
	"context"
	"database/sql"
)

// Process is a connection to a MySQL or MariaDB server.
type Process struct {
	// ID is what KILL takes.
	ID                   int64
	User, Host, Database string
	// Statement is the first 100 characters of what it is running. It can hold a secret.
	Statement string
}

// Processes lists the connections that the account may see. It does not read information_schema.processlist,
// which MySQL 9 refuses while any connection's statement has an emoji or binary data.
func Processes(ctx context.Context, c interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}) (all []Process, err error) {
	rows, err := c.QueryContext(ctx, "SHOW PROCESSLIST")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var id int64
	var user, host, database, statement sql.NullString
	wanted := map[string]any{"Id": &id, "User": &user, "Host": &host, "db": &database, "Info": &statement}
	fields := make([]any, len(columns)) // servers differ in their other columns
	for i, name := range columns {
		if fields[i] = wanted[name]; fields[i] == nil {
			fields[i] = new(any)
		}
	}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return nil, err
		}
		all = append(all, Process{ID: id, User: user.String, Host: host.String, Database: database.String, Statement: statement.String})
	}
	return all, rows.Err()
}
