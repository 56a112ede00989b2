package plan

import (
	"fmt"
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
	count, first := 0, ""
	t.each(func(g *Group, r *Row) {
		if r.Outcome != Updated || !r.Marks.Has(onlyLineEnds) {
			return
		}
		count++
		if count == 1 {
			first = g.Namespace.String() + " " + r.Key
		}
	})
	if count > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("values change only in their line ends, which spreadsheets rewrite; "+
			"unless that is meant, remove those rows (%d, the first being %s)", count, first))
	}
}
