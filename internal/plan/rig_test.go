package plan

import (
	"context"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/pkg/events"
)

var shop = model.Name{App: "shop", Env: "prod"}

// memory is a Stored that holds each key's newest version.
type memory map[model.Name]map[string]model.Item

func (m memory) Match(_ context.Context, ns model.Namespace, keys []string, visit func(int, *model.Item) error) error {
	for at, key := range keys {
		if err := visit(at, new(m[ns.Name][key])); err != nil {
			return err
		}
	}
	return nil
}

func (m memory) Items(_ context.Context, ns model.Namespace, after string, visit func(*model.PublishedItem) bool) error {
	for _, key := range slices.Sorted(maps.Keys(m[ns.Name])) {
		if item := m[ns.Name][key]; key > after && item.Live() && !visit(&model.PublishedItem{Item: item}) {
			break
		}
	}
	return nil
}

// publish writes a table's rows at a revision.
func (m memory) publish(table *Table, revision int64) {
	for _, row := range writesOf(table) {
		if m[row.Namespace.Name] == nil {
			m[row.Namespace.Name] = map[string]model.Item{}
		}
		m[row.Namespace.Name][row.Key] = row.Item(revision)
	}
}

func newTable(options events.ImportOptions) *Table {
	return &Table{Options: options, Operator: &auth.Principal{Name: "ann", Admin: true}, Policy: policy.Policy{SecretKeys: []string{"*password"}}}
}

// decideAll takes changes through every step of a table.
func decideAll(t require.TestingT, table *Table, stored memory, changes ...*model.Change) *Table {
	for i, change := range changes {
		numbered := *change
		numbered.Origin.Line = i + 1
		require.NoError(t, table.Add(&numbered))
	}
	require.NoError(t, table.Close())
	namespaces := map[model.Name]model.Namespace{}
	for _, name := range table.Names() {
		namespaces[name] = model.Namespace{Name: name, Revision: 1}
	}
	require.NoError(t, table.Bind(namespaces))
	require.NoError(t, table.Compare(context.Background(), stored))
	return table
}

// set returns a change in shop. more are pairs of a field's name and its text.
func set(key, value string, more ...string) *model.Change {
	change := &model.Change{Name: shop, Key: key, Value: model.ParseValue(value)}
	for pair := range slices.Chunk(more, 2) {
		for field := range model.NumFields {
			if field.String() == pair[0] {
				change.SetText(field, pair[1])
			}
		}
	}
	return change
}

// outcomes gives each row as "key outcome", followed by the codes of its faults.
func outcomes(table *Table) (lines []string) {
	table.each(func(_ *Group, r *Row) {
		line := r.Key + " " + r.Outcome.String()
		for _, f := range r.Faults() {
			line += " " + f.Code
		}
		lines = append(lines, line)
	})
	return lines
}

func writesOf(table *Table) (rows []PlacedRow) {
	for row, err := range table.Writes {
		if err != nil {
			panic(err)
		}
		rows = append(rows, row)
	}
	return rows
}
