//go:build stack

package export

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/stacktest"
)

func TestMySQLColumnsKeepTheirValues(t *testing.T) {
	t.Parallel()
	cases := []struct{ column, stored, field, want string }{
		{"FLOAT", "123456.78", "type: float", "123456.78"},
		{"FLOAT", "123456.78", "type: text", "123456.78"},
		{"FLOAT", "123456.78", "type: decimal, scale: 2", "123456.78"},
		{"FLOAT", "16777215", "type: integer", "16777215"},
		{"FLOAT UNSIGNED", "0.1", "type: float", "0.1"},
		{"FLOAT(10,2)", "1234.56", "type: float", "1234.56"},
		{"DOUBLE", "0.30000000000000004", "type: float", "0.30000000000000004"},
		{"INT(6) ZEROFILL", "42", "type: text", "000042"},
		{"INT(6) ZEROFILL", "42", "type: integer", "42"},
		{"TINYINT(3) ZEROFILL", "7", "type: text", "007"},
		{"BIGINT(12) ZEROFILL", "42", "type: text", "000000000042"},
		{"DECIMAL(6,2) ZEROFILL", "4.2", "type: text", "0004.20"},
		{"YEAR", "0", "type: text", "0000"},
		{"BIT(8)", "49", "type: integer", "49"},
		{"BIT(8)", "49", "type: text", "49"},
		{"BIT(64)", "18446744073709551615", "type: integer", "18446744073709551615"},
		{"BIT(1)", "0", "type: boolean", "false"},
	}
	columns, values, direct, lookedUp := "id INT(4) ZEROFILL, plain INT, bits BIT(8)", "1, 1, 1", "", ""
	var want []string
	for i, c := range cases {
		columns += fmt.Sprintf(", c%d %s", i, c.column)
		values += ", " + c.stored
		direct += fmt.Sprintf(", {name: c%d, %s}", i, c.field)
		lookedUp += fmt.Sprintf(", {name: c%d, %s, lookup: l}", i, c.field)
		want = append(want, c.want)
	}
	dsn := stacktest.MySQL(t)
	db, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	defer db.Close()
	for _, statement := range []string{
		"CREATE TABLE kinds (" + columns + ")", "INSERT INTO kinds VALUES (" + values + ")", "INSERT INTO kinds (id) VALUES (2)",
	} {
		_, err := db.Exec(statement)
		require.NoError(t, err)
	}

	const report = "\n- {source: db, query: SELECT * FROM kinds, orderBy: [id], code: %s, fields: [{name: id, hidden: true}%s]"
	definitions := fmt.Sprintf("sources: {db: {mysqlDsn: %q}}\nreports:"+report+"}", dsn, "direct", direct)
	// A lookup finds the number 1 by the text 0001, whatever the type of its key.
	for _, key := range []string{"id", "plain", "bits"} {
		definitions += fmt.Sprintf(report+", lookups: [{name: l, by: id, key: %[1]s, query: SELECT * FROM kinds}]}", key, lookedUp)
	}
	src := &source{dir: t.TempDir()}
	src.define(t, "kinds.yaml", definitions)
	r := start(t, embedded, src)
	for _, code := range []string{"direct", "id", "plain", "bits"} {
		t.Run(code, func(t *testing.T) {
			rows := rowsOf(t, r.Admin, events.ExportRequest{ReportCode: code})
			assert.Equal(t, [][]string{want, make([]string, len(cases))}, rows)
		})
	}
}
