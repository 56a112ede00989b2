package report

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/services/exporter/internal/table"
)

// ColumnType is the MySQL driver's name for a column's type, or "" for a column that is selected as it is.
// Some types would lose their value on the way from the server, so they are selected as another.
type ColumnType string

// ColumnTypes are those of a statement's columns, in order. Nil leaves every column as it is.
type ColumnTypes []ColumnType

// At returns the type of one column.
func (c ColumnTypes) At(i int) ColumnType {
	if c == nil {
		return ""
	}
	return c[i]
}

var integerTypes = []string{"TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT", "YEAR"}

func (c ColumnType) base() string { return strings.TrimPrefix(string(c), "UNSIGNED ") }

// number returns the expression that keeps a column's numeric value.
func (c ColumnType) number(name string) string {
	switch c.base() {
	case "FLOAT": // the server would send six digits
		return "CAST(" + column(name) + " AS DOUBLE)"
	case "BIT": // it would send bytes, which can pass for other digits
		return column(name) + " + 0"
	}
	return column(name)
}

// value returns the expression that keeps what a field shows.
func (c ColumnType) value(f *Field) string {
	if f.kind == table.Text && slices.Contains(integerTypes, c.base()) {
		return "CONCAT(" + column(f.Column) + ")" // the driver would drop the zeros of ZEROFILL
	}
	return c.number(f.Column)
}

// Restore makes a FLOAT single again, so that 0.1 is not written as 0.10000000149011612.
func (c ColumnType) Restore(value any) any {
	if n, ok := value.(float64); ok && c.base() == "FLOAT" && float64(float32(n)) == n {
		return float32(n)
	}
	return value
}

// Key returns the form in which a value is matched with a lookup's key of this type. To an integer, 0042 is 42.
func (c ColumnType) Key(text []byte) []byte {
	if c != "BIT" && !slices.Contains(integerTypes, c.base()) {
		return text
	}
	for len(text) > 1 && text[0] == '0' {
		text = text[1:]
	}
	return text
}
