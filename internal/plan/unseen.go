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

// warnOfUnseen points out updates that their author is unlikely to have noticed: those that a spreadsheet
// makes by saving a file, and those of a cell that was left blank.
func (t *Table) warnOfUnseen() {
	var lineEnds, descriptions tally
	t.each(func(g *Group, r *Row) {
		if r.Outcome == Updated && r.Marks.Has(onlyLineEnds) {
			lineEnds.add(g, r.Key)
		}
		if r.Outcome == Updated && r.Marks.Has(clearsDescription) && !t.fromStore {
			descriptions.add(g, r.Key)
		}
	})
	t.warnOf(lineEnds, "only_line_ends", "values change only in their line ends, which spreadsheets rewrite; "+
		"unless that is meant, remove those rows ({count}, the first being {first})")
	t.warnOf(descriptions, "descriptions_cleared",
		"rows with an empty description clear the stored one ({count}, the first being {first}); "+
			"to keep those, fill them in or delete the description column")
}
