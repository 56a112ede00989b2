package plan

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// prune adds a delete for each stored key that the input lacks. A failed row may
// be a key that was meant to stay, so it protects its namespace.
func (t *Table) prune(ctx context.Context, stored Stored) error {
	if len(t.strays) > 0 {
		t.Warn("not_pruned.unreadable", "nothing is pruned, because a failed row's app or env cannot be read")
		return nil
	}
	var protected []string
	var spared sparing
	for _, g := range t.Groups() {
		if slices.ContainsFunc(g.Rows, func(r Row) bool { return r.Outcome == Failed }) {
			protected = append(protected, g.Namespace.String())
		} else if err := t.pruneGroup(ctx, stored, g, &spared); err != nil {
			return err
		}
	}
	if len(protected) > 0 {
		t.Warn("not_pruned.failed_rows",
			"nothing is pruned in namespaces that have failed rows ({count}, the first being {first})",
			"count", len(protected), "first", protected[0])
	}
	t.warnOf(spared.later, "not_pruned.later",
		"keys that were set after the retried import ended are not pruned ({count}, the first being {first}); to prune them, use --force")
	t.warnOf(spared.secrets, "not_pruned.secrets",
		"secrets are not pruned, because config files are kept without them ({count}, the first being {first})")
	return nil
}

// sparing counts the keys that the input lacks, and that stay.
type sparing struct{ secrets, later tally }

func (t *Table) pruneGroup(ctx context.Context, stored Stored, g *Group, spared *sparing) error {
	given := g.Rows
	asOf, moved := t.AsOf[g.Namespace.Name]
	var noMemory error
	err := stored.Items(ctx, g.Namespace, "", func(item *model.PublishedItem) bool {
		switch {
		case find(given, item.Key) != nil:
		case t.ConfigFiles && (item.Secret || t.Policy.SecretKeys.Match(item.Key)):
			spared.secrets.add(g, item.Key)
		case moved && item.Version > asOf && !t.Options.Force:
			spared.later.add(g, item.Key)
		default:
			row := Row{Key: item.Key, Outcome: Pruned, Delete: true, Hide: item.Secret, Version: item.Version, Replaces: item.Version}
			row.Given.Add(model.FieldVersion)
			g.Rows = append(g.Rows, row)
			t.fields.Add(model.FieldAction)
			t.fields.Add(model.FieldVersion)
			noMemory = t.Memory.Take(rowCost + len(item.Key))
		}
		return noMemory == nil
	})
	sortRows(g.Rows)
	return errors.Join(err, noMemory)
}
