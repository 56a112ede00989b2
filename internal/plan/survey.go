package plan

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// survey is what comparing a config file needs to know of a namespace, beyond the keys that the file has.
type survey struct {
	// lists has the stored items of the lists that the rows replace, in key order, by the lists' names.
	lists map[string][]model.Item
	// lacking are the other items that the rows leave out.
	lacking model.Sample
}

// survey goes through a namespace for a group whose rows replace lists or are ranked, and gives the latter their positions.
// It returns nil for any other group.
func (t *Table) survey(ctx context.Context, stored Stored, g *Group) (*survey, error) {
	if !t.ConfigFiles && !slices.ContainsFunc(g.Rows, func(r Row) bool { return r.Marks.Has(ranked) }) {
		return nil, nil
	}
	s, order := &survey{lists: map[string][]model.Item{}}, newOrdering(g)
	for i := range g.Rows {
		if t.ConfigFiles && g.Rows[i].Marks.Has(OfList) {
			s.lists[model.ListOf(g.Rows[i].Key)] = nil
		}
	}
	var noMemory error
	visit := func(item *model.PublishedItem) bool {
		order.note(&item.Item)
		list := model.ListOf(item.Key)
		_, isReplaced := s.lists[list]
		switch hasRow := len(g.RowsOf(item.Key)) > 0; {
		case isReplaced:
			s.lists[list] = append(s.lists[list], item.Item)
			noMemory = t.Memory.Take(rowCost + len(item.Key) + len(item.Value) + len(item.Description))
		case !hasRow && t.ConfigFiles && t.covers(&item.Item):
			s.lacking.Add("%s %s", g.Namespace.Name, item.Key)
		}
		return noMemory == nil
	}
	if g.Namespace.Revision > 0 {
		if err := errors.Join(stored.Items(ctx, g.Namespace, "", visit), noMemory); err != nil {
			return nil, err
		}
	}
	return s, t.Memory.Take(order.assign())
}

func (t *Table) covers(item *model.Item) bool { return t.Covers == nil || t.Covers(item) }

func (s *survey) addLacking(all *model.Sample) {
	for _, name := range s.lacking.First {
		all.Add("%s", name)
	}
	all.Count += s.lacking.Count - len(s.lacking.First)
}

// warnOfLacking names the stored keys that config files leave out, since their author may expect those to go.
func (t *Table) warnOfLacking(all model.Sample) {
	if all.Count > 0 {
		t.Warn("keys_not_in_file", "stored keys that the import lacks stay as they are ({count}): {keys}; "+
			"to delete them, import again with --prune, or use `sluice delete` for a secret", "count", all.Count, "keys", all)
	}
}
