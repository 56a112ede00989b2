package plan

import (
	"strings"
)

var toLF = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func differOnlyInLineEnds(a, b string) bool {
	if a == b || !strings.Contains(a, "\r") && !strings.Contains(b, "\r") {
		return false
	}
	return toLF.Replace(a) == toLF.Replace(b)
}

// warnOfLineEnds points out updates that nobody can see, and that a spreadsheet makes by saving a file.
func (t *Table) warnOfLineEnds() {
	var keys tally
	t.each(func(g *Group, r *Row) {
		if r.Outcome == Updated && r.Marks.Has(onlyLineEnds) {
			keys.add(g, r.Key)
		}
	})
	t.warnOf(keys, "values change only in their line ends, which spreadsheets rewrite; "+
		"unless that is meant, remove those rows (%d, the first being %s)")
}
