package sheet

import "strings"

// DefusedMarker is the header of an extra, empty column that tells a reader to undo
// Defuse on every cell. In a file without it, apostrophes are left alone.
const DefusedMarker = "escaped (sluice)"

// Defuse puts an apostrophe before a CSV cell that a spreadsheet would run as a
// formula. A cell that already looks defused gets one more, so that a reader can
// restore every cell exactly.
func Defuse(cell string) string { return escape(cell, runnable) }

func runnable(cell string) bool { return cell != "" && strings.IndexByte("=+-@\t\r", cell[0]) >= 0 }

func escape(cell string, special func(string) bool) string {
	if special(strings.TrimLeft(cell, "'")) {
		return "'" + cell
	}
	return cell
}

func unescape(cell string, special func(string) bool) string {
	if special(strings.TrimLeft(cell, "'")) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}
