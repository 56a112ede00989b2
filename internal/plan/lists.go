package plan

import (
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// A list is a family of keys, such as hosts[0] and hosts[1]. A config file replaces each list that it names, whole or not at all.

// listsOf returns a group's rows that are parts of whole lists, by the lists' names. A value by itself is a list of one row.
func listsOf(g *Group) map[string][]*Row {
	lists := map[string][]*Row{}
	for i := range g.Rows {
		if row := &g.Rows[i]; row.Marks.Has(OfList) {
			lists[model.ListOf(row.Key)] = append(lists[model.ListOf(row.Key)], row)
		}
	}
	return lists
}

// replaceLists adds a delete for each stored element that a compared group's lists no longer have.
func (t *Table) replaceLists(g *Group, s *survey) error {
	var deletes []Row
	for name, rows := range listsOf(g) {
		stored := s.lists[name]
		gone := slices.DeleteFunc(slices.Clone(stored), func(item model.Item) bool { return len(g.RowsOf(item.Key)) > 0 })
		changes := len(gone) > 0 || slices.ContainsFunc(rows, func(r *Row) bool { return r.Outcome != Unchanged })
		if len(stored) == 0 || !changes || (len(gone) == 0 && len(rows) == 1) {
			continue
		}
		if t.keepsList(rows) {
			continue
		}
		failMovedSecrets(g.Namespace.Name, rows, stored)
		for i := range gone {
			row := t.pruned(&gone[i])
			row.Sheet, row.Line, row.Order, row.Marks = rows[0].Sheet, rows[0].Line, rows[0].Order, OfList
			deletes = append(deletes, row)
		}
	}
	if len(deletes) > 0 {
		g.Rows = append(g.Rows, deletes...)
		sortRows(g.Rows)
	}
	return t.Memory.Take(len(deletes) * rowCost)
}

// keepsList skips or fails the rows of a stored list that would change, if on-existing says so.
func (t *Table) keepsList(rows []*Row) bool {
	if t.Options.OnExisting != events.OnExistingSkip && t.Options.OnExisting != events.OnExistingFail {
		return false
	}
	for _, row := range rows {
		switch {
		case row.Outcome == Failed:
		case t.Options.OnExisting == events.OnExistingSkip:
			row.Outcome = Skipped
		default:
			row.failAsExisting()
		}
	}
	return true
}

// failBrokenLists keeps a partial import from publishing a part of a list.
func (t *Table) failBrokenLists(groups []*Group) error {
	for _, g := range groups {
		for name, rows := range listsOf(g) {
			t.Linked = t.Linked || len(rows) > 1
			if !t.Options.Partial || !slices.ContainsFunc(rows, func(r *Row) bool { return r.Outcome == Failed }) {
				continue
			}
			for _, row := range rows {
				before := row.Extra
				if row.Outcome.Writes() {
					row.Fail(model.FieldKey.String(), "list_failed",
						"another row of the list "+name+" has failed, and a list changes only as a whole; fix that row first", "list", name)
				}
				if err := t.account(&t.extras, row, before); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
