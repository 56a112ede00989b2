package db

import (
	"database/sql/driver"
	"fmt"
	"strings"
	"unicode/utf8"

	"modernc.org/sqlite"
)

func init() { sqlite.MustRegisterDeterministicScalarFunction("unicode_lower", 1, unicodeLower) }

// unicodeLower is for SQLite, whose own LOWER knows only A to Z.
func unicodeLower(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	if args[0] == nil {
		return "", nil
	}
	return strings.ToLower(fmt.Sprintf("%s", args[0])), nil
}

var likeText = strings.NewReplacer("%", "!%", "_", "!_", "!", "!!")

// ContainsTest returns a test that a column contains a text, in any case, and its one argument. No character of the text is special.
func ContainsTest(sqlite bool, column, text string) (test, arg string) {
	switch {
	case sqlite && isASCII(text):
		return "INSTR(LOWER(" + column + "), LOWER(?)) > 0", text
	case sqlite:
		return "INSTR(unicode_lower(" + column + "), unicode_lower(?)) > 0", text
	}
	return "LOWER(CONVERT(" + column + " USING utf8mb4)) COLLATE utf8mb4_bin LIKE LOWER(?) ESCAPE '!'", containing(text)
}

func containing(text string) string { return "%" + likeText.Replace(text) + "%" }

// Contains is ContainsTest for one of Sluice's own columns, which are all UTF-8.
func (d *DB) Contains(column, text string) *Statement {
	if d.MySQL != nil && isASCII(text) {
		// Read as single bytes, UTF-8 is searched several times faster, and no ASCII byte is part of another character.
		return SQL("CONVERT(CAST("+column+" AS BINARY) USING latin1) COLLATE latin1_general_ci LIKE ? ESCAPE '!'", containing(text))
	}
	test, arg := ContainsTest(d.MySQL == nil, column, text)
	return SQL(test, arg)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

var likePattern = strings.NewReplacer("*", "%", "%", "!%", "_", "!_", "!", "!!")

// LikePattern turns a pattern, in which * stands for any text, into the argument of LIKE ? ESCAPE '!'.
func LikePattern(pattern string) string { return likePattern.Replace(pattern) }
