package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// ref names an item that a row needs.
type ref struct {
	model.Name
	key string
}

// need is one row's dependency on one item.
type need struct {
	row   *Row
	in    model.Name
	field model.Field
	on    ref
}

func (n need) fail(code, why string, params ...string) {
	on := fmt.Sprintf("%.255s", n.on.key)
	if n.on.Name != n.in {
		on = fmt.Sprintf("%.80s:%s", n.on.App, on)
	}
	n.row.Fail(n.field.String(), code, "the row depends on "+on+", "+why, append(params, "dependency", on)...)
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

// placeholders returns each x for which value holds ${x}, innermost only.
func placeholders(value string) (keys []string) {
	for strings.Contains(value, "${") {
		before, rest, closed := strings.Cut(value, "}")
		if !closed {
			break
		}
		if open := strings.LastIndex(before, "${"); open >= 0 {
			keys = append(keys, before[open+2:])
		}
		value = rest
	}
	return keys
}

func find(rows []Row, key string) *Row {
	i := sort.Search(len(rows), func(i int) bool { return rows[i].Key >= key })
	if key != "" && i < len(rows) && rows[i].Key == key {
		return &rows[i]
	}
	return nil
}

// needs lists what each row that is to exist depends on.
func (t *Table) needs() (all []need) {
	t.each(func(g *Group, r *Row) {
		if r.Delete || r.Outcome == Failed || r.Outcome == Skipped {
			return
		}
		in := g.Namespace.Name
		for _, on := range declared(in, r) {
			all = append(all, need{r, in, model.FieldDependsOn, on})
		}
		for _, key := range placeholders(r.Value) {
			// A placeholder that the input does not define, such as ${HOME}, is ordinary text.
			if find(g.Rows, key) != nil {
				all = append(all, need{r, in, model.FieldValue, ref{in, key}})
			}
		}
	})
	return all
}

// checkDependencies fails each row that needs an item which will not be there, and
// then every row that needs a failed one. A cycle of valid rows stays valid.
func (t *Table) checkDependencies(ctx context.Context, stored Stored) error {
	const missing = "which will not exist after this import; add it, or remove the dependency"
	dependents := map[*Row][]need{}
	outside := map[model.Namespace]map[string][]need{}
	var targets []*Row
	for _, n := range t.needs() {
		ns, readable := t.needed[n.on.Name]
		g, named := t.groups[n.on.Name]
		var target *Row
		if named {
			ns, readable, target = g.Namespace, true, find(g.Rows, n.on.key)
		}
		switch {
		case target == n.row:
		case target != nil && (!target.Delete || target.Outcome == Failed):
			t.Linked = true
			if dependents[target] == nil {
				targets = append(targets, target)
			}
			dependents[target] = append(dependents[target], n)
		case !readable:
			n.fail("dependency_unreadable", "whose app is not valid or may not be read by "+t.Operator.Name)
		case target != nil || (named && t.Options.Prune):
			n.fail("dependency_missing", missing)
		default:
			if outside[ns] == nil {
				outside[ns] = map[string][]need{}
			}
			outside[ns][n.on.key] = append(outside[ns][n.on.key], n)
		}
	}
	for ns, byKey := range outside {
		keys := slices.Sorted(maps.Keys(byKey))
		items, err := stored.Match(ctx, ns, keys)
		if err != nil {
			return err
		}
		for i, key := range keys {
			for _, n := range byKey[key] {
				if !items[i].Live() {
					n.fail("dependency_missing", missing)
				}
			}
		}
	}
	failed := slices.DeleteFunc(targets, func(r *Row) bool { return r.Outcome != Failed })
	for ; len(failed) > 0; failed = failed[1:] {
		line := strconv.Itoa(int(failed[0].Line))
		for _, n := range dependents[failed[0]] {
			if n.row.Outcome != Failed {
				n.fail("dependency_failed", "which failed on row "+line+"; fix that row first", "row", line)
				failed = append(failed, n.row)
			}
		}
	}
	return nil
}
