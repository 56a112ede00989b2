package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/model"
)

// dependent is a row that needs some item, because of one of its fields.
type dependent struct {
	row   *Row
	in    *model.Name
	field model.Field
}

// What one dependency and one item that is depended on take, with the slack of their slices and maps.
const (
	dependentCost = 2 * int(unsafe.Sizeof(dependent{}))
	neededCost    = 3 * int(unsafe.Sizeof(ref{}))
)

// dependencies is the state of checking the dependencies of a table's part.
type dependencies struct {
	*Table
	// inside has the rows that need each row.
	inside map[*Row][]dependent
	// outside has the rows that need each stored key.
	outside map[model.Namespace]map[string][]dependent
}

const missing = "which will not exist after this import; add it, or remove the dependency"

// checkDependencies fails each row that needs an item which will not be there, and
// then every row that needs a failed one. A cycle of valid rows stays valid.
func (t *Table) checkDependencies(ctx context.Context, stored Stored, groups []*Group) error {
	d := &dependencies{Table: t, inside: map[*Row][]dependent{}, outside: map[model.Namespace]map[string][]dependent{}}
	for _, g := range groups {
		for i := range g.Rows {
			if err := d.addRow(g, &g.Rows[i]); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if err := d.checkOutside(ctx, stored); err != nil {
		return err
	}
	return d.spreadFailures(groups)
}

func (d *dependencies) addRow(g *Group, r *Row) error {
	if r.Delete || r.Outcome == Failed || r.Outcome == Skipped || (r.Extra == nil && !strings.Contains(r.Value, "${")) {
		return nil
	}
	for _, n := range needsOf(g, r) {
		d.dependencies++
		if d.dependencies > MaxDependencies {
			return errTooManyDependencies
		}
		if err := d.add(dependent{r, &g.Namespace.Name, n.field}, n.on); err != nil {
			return err
		}
	}
	return nil
}

func (d *dependencies) add(who dependent, on ref) error {
	ns, readable := d.needed[on.Name]
	g, named := d.groups[on.Name]
	var target *Row
	if named {
		ns, readable, target = g.Namespace, true, find(g.Rows, on.key)
	}
	var others int
	switch {
	case target == who.row:
		return nil
	case target != nil && (!target.Delete || target.Outcome == Failed):
		d.Linked = true
		others = len(d.inside[target])
		d.inside[target] = append(d.inside[target], who)
	case !readable:
		return d.fail(who, on, "dependency_unreadable", "whose app is not valid or may not be read by "+d.Operator.Name)
	case target != nil || (named && d.Options.Prune):
		return d.fail(who, on, "dependency_missing", missing)
	default:
		if d.outside[ns] == nil {
			d.outside[ns] = map[string][]dependent{}
		}
		others = len(d.outside[ns][on.key])
		d.outside[ns][on.key] = append(d.outside[ns][on.key], who)
	}
	if others == 0 {
		return d.Memory.Take(dependentCost + neededCost)
	}
	return d.Memory.Take(dependentCost)
}

func (d *dependencies) checkOutside(ctx context.Context, stored Stored) error {
	for ns, byKey := range d.outside {
		keys := slices.Sorted(maps.Keys(byKey))
		live := make([]bool, len(keys))
		err := stored.Match(ctx, ns, keys, func(at int, item *model.Item) error {
			live[at] = item.Live()
			return nil
		})
		if err != nil {
			return err
		}
		for at, key := range keys {
			if live[at] {
				continue
			}
			for _, who := range byKey[key] {
				if err := d.fail(who, ref{ns.Name, key}, "dependency_missing", missing); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (d *dependencies) spreadFailures(groups []*Group) error {
	type failure struct {
		row *Row
		in  *model.Name
	}
	var queue []failure
	eachOf(groups, func(g *Group, r *Row) {
		if r.Outcome == Failed && d.inside[r] != nil {
			queue = append(queue, failure{r, &g.Namespace.Name})
		}
	})
	for ; len(queue) > 0; queue = queue[1:] {
		cause := queue[0]
		line := strconv.Itoa(int(cause.row.Line))
		for _, who := range d.inside[cause.row] {
			if who.row.Outcome == Failed {
				continue
			}
			why := "which failed on row " + line + "; fix that row first"
			if err := d.fail(who, ref{*cause.in, cause.row.Key}, "dependency_failed", why, "row", line); err != nil {
				return err
			}
			queue = append(queue, failure{who.row, who.in})
		}
	}
	return nil
}

func (d *dependencies) fail(who dependent, on ref, code, why string, params ...string) error {
	name := fmt.Sprintf("%.255s", on.key)
	if on.Name != *who.in {
		name = fmt.Sprintf("%.80s:%s", on.App, name)
	}
	before := who.row.Extra
	who.row.Fail(who.field.String(), code, "the row depends on "+name+", "+why, append(params, "dependency", name)...)
	return d.account(&d.extras, who.row, before)
}
