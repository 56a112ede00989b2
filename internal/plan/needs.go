package plan

import (
	"iter"
	"sort"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// MaxDependencies is how many dependencies one import may have. A row's repeats of one count once.
const MaxDependencies = 5_000_000

var errTooManyDependencies = model.RefuseInput("too_many_dependencies", "an import may have 5,000,000 dependencies, "+
	"counting each key in a row's depends on, and each ${key} that the import defines; split it")

// ref names an item that a row needs.
type ref struct {
	model.Name
	key string
}

// need is a row's dependency on one item.
type need struct {
	field model.Field
	on    ref
}

// declared parses a row's "depends on" cell.
func declared(in model.Name, r *Row) (refs []ref) {
	if r.Extra == nil || r.Extra.AsWritten != nil || r.Delete {
		return nil
	}
	for entry := range strings.FieldsFuncSeq(r.Extra.DependsOn, func(c rune) bool { return strings.ContainsRune(",，、\n", c) }) {
		on := ref{in, strings.TrimSpace(entry)}
		if app, key, found := strings.Cut(on.key, ":"); found {
			on.App, on.key = model.Canonical(app), strings.TrimSpace(key)
		}
		if on != (ref{in, ""}) {
			refs = append(refs, on)
		}
	}
	return refs
}

// placeholders yields each x for which value holds ${x}, innermost only.
func placeholders(value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			start := strings.Index(value, "${")
			if start < 0 {
				return
			}
			inside, rest, closed := strings.Cut(value[start:], "}")
			if !closed || !yield(inside[strings.LastIndex(inside, "${")+2:]) {
				return
			}
			value = rest
		}
	}
}

// needsOf lists what a row depends on, each item once.
func needsOf(g *Group, r *Row) (needs []need) {
	in := g.Namespace.Name
	seen := map[ref]bool{}
	for _, on := range declared(in, r) {
		if !seen[on] {
			seen[on] = true
			needs = append(needs, need{model.FieldDependsOn, on})
		}
	}
	if r.KeepsSecret() {
		return needs // a fault would say what the secret holds
	}
	last := ""
	for key := range placeholders(r.Value) {
		on := ref{in, key}
		if key == last || seen[on] {
			continue
		}
		last, seen[on] = key, true
		// A placeholder that the input does not define, such as ${HOME}, is ordinary text.
		if find(g.Rows, key) != nil {
			needs = append(needs, need{model.FieldValue, on})
		}
	}
	return needs
}

func find(rows []Row, key string) *Row {
	i := sort.Search(len(rows), func(i int) bool { return rows[i].Key >= key })
	if key != "" && i < len(rows) && rows[i].Key == key {
		return &rows[i]
	}
	return nil
}
