package store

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

// holds adds a test that a column holds a text, in any case. No character of the text is special.
func (s *Store) holds(q *statement, column, text string) *statement {
	ascii := !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
	pattern := "%" + likeText.Replace(text) + "%"
	switch {
	case s.mysql == nil && ascii:
		return q.add("INSTR(LOWER("+column+"), LOWER(?)) > 0", text)
	case s.mysql == nil:
		return q.add("INSTR(unicode_lower("+column+"), unicode_lower(?)) > 0", text)
	case ascii:
		// Read as single bytes, UTF-8 is searched several times faster, and no ASCII byte is part of another character.
		return q.add("CONVERT(CAST("+column+" AS BINARY) USING latin1) COLLATE latin1_general_ci LIKE ? ESCAPE '!'", pattern)
	}
	return q.add("LOWER(CONVERT("+column+" USING utf8mb4)) COLLATE utf8mb4_bin LIKE LOWER(?) ESCAPE '!'", pattern)
}
