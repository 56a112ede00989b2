package history

import (
	"maps"
	"slices"

	"github.com/sluice/sluice/pkg/events"
)

// replay builds the model of a namespace. From the store it takes only which import made each revision.
func (c *checker) replay(ns string) {
	c.states[ns] = []Items{{}}
	c.changes[ns] = []Items{{}}
	c.digests[ns] = []uint64{0}
	latest := map[string]*modelled{} // by sender
	for i, stored := range c.Revisions[ns] {
		revision := int64(i + 1)
		changes := stored.Changes
		if m := c.imports[stored.ImportID]; m == nil {
			c.fail(Once, "%s@%d was published by import %q, which does not exist", ns, revision, stored.ImportID)
		} else if m.request != nil {
			if first := m.revisions[ns]; first != 0 {
				c.fail(Once, "%s published both %s@%d and @%d", m, ns, first, revision)
			}
			m.revisions[ns] = revision
			if !m.published() {
				c.fail(AfterCommit, "%s published %s@%d", m, ns, revision)
			}
			if before := latest[m.request.Sender]; before != nil && before.request.Order > m.request.Order {
				c.fail(Ordered, "in %s, %s was published after %s, which was sent later", ns, m, before)
			}
			latest[m.request.Sender] = m
			changes = effect(c.states[ns][i], c.rows(m, ns), &m.expected)
			if key, found := firstDifference(changes, stored.Changes); found {
				c.fail(Whole, "%s@%d of %s should hold %d changes and holds %d; they differ at %q",
					ns, revision, m, len(changes), len(stored.Changes), key)
			}
		}
		state := maps.Clone(c.states[ns][i])
		maps.Copy(state, changes)
		maps.DeleteFunc(state, func(_, value string) bool { return value == "" })
		c.states[ns] = append(c.states[ns], state)
		c.changes[ns] = append(c.changes[ns], changes)
		c.digests[ns] = append(c.digests[ns], state.Digest())
	}
}

// rows returns an import's valid rows in one namespace. A rollback's restore what its parent changed.
func (c *checker) rows(m *modelled, ns string) (rows []Row) {
	if parent := c.imports[m.request.Undoes]; parent != nil {
		if revision := parent.revisions[ns]; revision > 0 && revision < int64(len(c.changes[ns])) {
			for key := range c.changes[ns][revision] {
				rows = append(rows, Row{Namespace: ns, Key: key, Value: c.states[ns][revision-1][key]})
			}
		}
	}
	for _, row := range m.request.Rows {
		if row.Namespace == ns && !row.Invalid {
			rows = append(rows, row)
		}
	}
	return rows
}

// effect returns what rows change in a state, and adds each row's outcome to counts.
func effect(state Items, rows []Row, counts *events.Counts) Items {
	changes := Items{}
	for _, row := range rows {
		counts.Total++
		switch old := state[row.Key]; {
		case old == row.Value:
			counts.Unchanged++
			continue
		case row.Value == "":
			counts.Deleted++
		case old == "":
			counts.Added++
		default:
			counts.Updated++
		}
		changes[row.Key] = row.Value
	}
	return changes
}

func firstDifference(a, b Items) (key string, found bool) {
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		inA, hasA := a[key]
		if inB, hasB := b[key]; inA != inB || hasA != hasB {
			return key, true
		}
	}
	return "", false
}
