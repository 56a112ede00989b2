package history

import (
	"maps"
	"slices"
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
			changes = c.effect(m, ns, i)
			if key, found := firstDifference(changes, stored.filledFrom(changes)); found {
				c.fail(m.keptBy(), "%s@%d of %s should hold %d changes and holds %d; they differ at %q",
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

// keptBy is the guarantee that an import's revisions hold what it asked for.
func (m *modelled) keptBy() Guarantee {
	if m.request.Forms != nil {
		return Faithful
	}
	return Whole
}

// filledFrom returns the stored changes, with the model's in place of what is sealed or may have been trimmed.
func (r Revision) filledFrom(model Items) Items {
	filled := Items{}
	maps.Copy(filled, r.Changes)
	for key, value := range model {
		if stored, kept := r.Changes[key]; stored == Unreadable && value != "" || r.Trimmed && !kept {
			filled[key] = value
		}
	}
	return filled
}

// rows returns an import's valid rows in one namespace, on top of its revision base.
func (c *checker) rows(m *modelled, ns string, base int) []Row {
	seen := int(m.request.Seen[ns])
	if seen == 0 || seen >= base {
		return c.rowsOver(m, ns, base)
	}
	rows := c.rowsOver(m, ns, seen)
	for i, row := range rows {
		if row.Value == c.states[ns][seen][row.Key] {
			rows[i].Value = c.states[ns][base][row.Key]
		}
	}
	return rows
}

// rowsOver makes them afresh. A rollback's restore what its parent changed, and a restoration's what has changed since.
func (c *checker) rowsOver(m *modelled, ns string, base int) (rows []Row) {
	if then := int(m.request.Restores[ns]); then > 0 && then < base {
		written := Items{}
		for _, changes := range c.changes[ns][then+1 : base+1] {
			maps.Copy(written, changes)
		}
		for key := range written {
			rows = append(rows, Row{Namespace: ns, Key: key, Value: c.states[ns][then][key]})
		}
	}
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

// effect returns what an import changes in a namespace at its revision base, and adds the outcomes to what is expected of it.
func (c *checker) effect(m *modelled, ns string, base int) Items {
	state, rows, counts := c.states[ns][base], c.rows(m, ns, base), &m.expected
	changes := Items{}
	for key := range state {
		replaced := m.request.Prune || slices.Contains(m.request.Lists, listOf(key))
		if replaced && len(rows) > 0 && !slices.ContainsFunc(rows, func(r Row) bool { return r.Key == key }) {
			changes[key] = ""
			counts.Pruned++
		}
	}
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
