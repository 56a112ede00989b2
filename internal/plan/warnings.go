package plan

import (
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// tally counts the keys that a warning is about, and remembers the first.
type tally struct {
	count int
	first string
}

func (k *tally) add(g *Group, key string) {
	k.count++
	if k.count == 1 {
		k.first = g.Namespace.String() + " " + key
	}
}

// Warn adds a warning.
func (t *Table) Warn(code, text string, params ...any) {
	t.Warnings = append(t.Warnings, model.Say(code, text, params...))
}

// warnOf adds a warning if there are any keys. Its text may use {count} and {first}.
func (t *Table) warnOf(keys tally, code, text string) {
	if keys.count > 0 {
		t.Warn(code, text, "count", keys.count, "first", keys.first)
	}
}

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
		if r.Outcome == Updated && r.Marks.Has(clearsDescription) && (!t.fromStore || t.Promotion) {
			descriptions.add(g, r.Key)
		}
	})
	t.warnOf(lineEnds, "only_line_ends", "values change only in their line ends, which spreadsheets rewrite; "+
		"unless that is meant, remove those rows ({count}, the first being {first})")
	if t.Promotion {
		t.warnOf(descriptions, "descriptions_cleared.promotion",
			"keys that have no description in the env that is copied lose the stored one ({count}, the first being {first}); "+
				"to keep those, describe them there first, or leave them out")
		t.warnOfSkipped()
		return
	}
	t.warnOf(descriptions, "descriptions_cleared",
		"rows with an empty description clear the stored one ({count}, the first being {first}); "+
			"to keep those, fill them in or delete the description column")
}

// warnOfSkipped names the keys that a promotion passes over, since it has no file whose rows could be looked up.
func (t *Table) warnOfSkipped() {
	var secrets, existing model.Sample
	t.each(func(_ *Group, r *Row) {
		if r.Outcome == Skipped && r.Hide {
			secrets.Add("%s", r.Key)
		} else if r.Outcome == Skipped {
			existing.Add("%s", r.Key)
		}
	})
	if secrets.Count > 0 {
		t.Warn("skipped_secrets", "these keys are skipped, because they are or would be secrets in the target: {keys}; set them there yourself",
			"keys", secrets)
	}
	if existing.Count > 0 {
		t.Warn("skipped_existing", "these keys are skipped, because they exist and the stored values are to be kept: {keys}", "keys", existing)
	}
}
