package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
)

// Close ends the input: it puts rows in key order, fails repeated keys, and notes the namespaces that
// rows depend on. Repeats among shelved rows fail only once they are compared.
func (t *Table) Close() error {
	t.needed = map[model.Name]model.Namespace{}
	for _, g := range t.groups {
		sortRows(g.Rows)
		if g.Whole() {
			if err := t.failDuplicates(g.Rows); err != nil {
				return err
			}
		}
		if err := t.noteNeeded(g); err != nil {
			return err
		}
	}
	if t.Shelf == nil {
		return nil
	}
	return t.Shelf.flush()
}

func (t *Table) noteNeeded(g *Group) error {
	for i := range g.Rows {
		for _, on := range declared(g.Namespace.Name, &g.Rows[i]) {
			switch other := t.groups[on.Name]; {
			case other == g:
			case other != nil:
				g.linked, other.linked = true, true
			case CheckName(model.FieldApp, on.App) == nil && t.Operator.Can(auth.Read, on.App, on.Env):
				t.needed[on.Name] = model.Namespace{Name: on.Name}
			}
		}
		if len(t.groups)+len(t.needed) > MaxNamespaces {
			return errTooManyNamespaces
		}
	}
	return nil
}

func sortRows(rows []Row) {
	slices.SortFunc(rows, func(a, b Row) int {
		if c := strings.Compare(a.Key, b.Key); c != 0 {
			return c
		}
		return cmp.Compare(a.Order, b.Order)
	})
}

// failDuplicates fails every row whose key another row has too. The rows are in key order.
func (t *Table) failDuplicates(rows []Row) error {
	var extras sharer
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n].Key == rows[0].Key {
			n++
		}
		if n > 1 && rows[0].Key != "" {
			if err := t.failTwins(&extras, rows[:n]); err != nil {
				return err
			}
		}
		rows = rows[n:]
	}
	return nil
}

func (t *Table) failTwins(extras *sharer, twins []Row) error {
	hide := slices.ContainsFunc(twins, func(r Row) bool { return r.Hide })
	for i := range twins {
		other := &twins[0]
		if i == 0 {
			other = &twins[1]
		}
		line := strconv.Itoa(int(other.Line))
		key, before := model.FieldKey.String(), twins[i].Extra
		twins[i].Hide = hide
		if other.Sheet == twins[i].Sheet {
			twins[i].Fail(key, "duplicate_key", "the key is also on row "+line+"; keep one of them", "row", line, "sheet", other.Sheet)
		} else {
			message := fmt.Sprintf("the key is also on row %s of sheet %q; keep one of them", line, other.Sheet)
			twins[i].Fail(key, "duplicate_key.other_sheet", message, "row", line, "sheet", other.Sheet)
		}
		if err := t.account(extras, &twins[i], before); err != nil {
			return err
		}
	}
	return nil
}

// Names returns the namespaces that rows name or depend on.
func (t *Table) Names() []model.Name {
	return slices.AppendSeq(slices.Collect(maps.Keys(t.groups)), maps.Keys(t.needed))
}

// HasRowsIn reports whether rows name a namespace, and do not only depend on it.
func (t *Table) HasRowsIn(name model.Name) bool { return t.groups[name] != nil }

// Bind tells the table which revisions it is to be compared with.
func (t *Table) Bind(namespaces map[model.Name]model.Namespace) error {
	for _, name := range t.Names() {
		ns, ok := namespaces[name]
		switch {
		case !ok:
			return model.RefuseInput("input_changed", "the grants or settings changed while the import waited; import it again")
		case t.pinned[name].ID != 0 && t.pinned[name].Revision != ns.Revision:
			return fmt.Errorf("%s has changed since the import's rows were made from it", name)
		case t.HasRowsIn(name):
			t.groups[name].Namespace = ns
		default:
			t.needed[name] = ns
		}
	}
	return nil
}
