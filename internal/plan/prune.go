package plan

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// Protection is a reason not to prune a namespace.
type Protection uint8

// The protections.
const (
	Unprotected Protection = iota
	// ByFailedRow and BySkippedFile may each stand for keys that were meant to stay.
	ByFailedRow
	BySkippedFile
	ByAnotherSet
)

// sparing counts what the input lacks, and that stays.
type sparing struct {
	secrets, later tally
	namespaces     map[Protection][]string
}

// prune adds a delete for each stored key of some groups that the input lacks, if the options say so.
func (t *Table) prune(ctx context.Context, stored Stored, groups []*Group, spared *sparing) error {
	if !t.Options.Prune {
		return nil
	}
	for _, g := range groups {
		if len(t.strays) > 0 {
			g.dropped = false
		} else if why := t.protectionOf(g); why != Unprotected {
			spared.namespaces[why] = append(spared.namespaces[why], g.Namespace.String())
			g.dropped = g.dropped && why == ByAnotherSet
		} else if err := t.pruneGroup(ctx, stored, g, spared); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) protectionOf(g *Group) Protection {
	switch {
	case slices.ContainsFunc(g.Rows, func(r Row) bool { return r.Outcome == Failed }):
		return ByFailedRow
	case t.Unpruned != nil:
		return t.Unpruned(g.Namespace.Name)
	}
	return Unprotected
}

func (t *Table) warnOfSpared(spared sparing) {
	if len(t.strays) > 0 {
		t.Warn("not_pruned.unreadable", "nothing is pruned, because a failed row's app or env cannot be read")
	}
	of := func(why Protection) (namespaces tally) {
		if names := spared.namespaces[why]; names != nil {
			namespaces = tally{len(names), names[0]}
		}
		return namespaces
	}
	t.warnOf(of(ByFailedRow), "not_pruned.failed_rows",
		"nothing is pruned in namespaces that have failed rows ({count}, the first being {first})")
	t.warnOf(of(BySkippedFile), "not_pruned.skipped_file",
		"nothing is pruned in namespaces that a skipped file may be for ({count}, the first being {first}); mend or remove that file")
	t.warnOf(of(ByAnotherSet), "not_pruned.other_set",
		"nothing is pruned in namespaces that another set holds ({count}, the first being {first}); keep each namespace in one folder")
	t.warnOf(spared.later, "not_pruned.later",
		"keys that were set after the retried import ended are not pruned ({count}, the first being {first}); to prune them, use --force")
	t.warnOf(spared.secrets, "not_pruned.secrets",
		"secrets are not pruned, because config files are kept without them ({count}, the first being {first})")
}

func (t *Table) pruneGroup(ctx context.Context, stored Stored, g *Group, spared *sparing) error {
	given := g.Rows
	asOf, moved := t.AsOf[g.Namespace.Name]
	live := 0
	var noMemory error
	err := stored.Items(ctx, g.Namespace, "", func(item *model.PublishedItem) bool {
		switch live++; {
		case find(given, item.Key) != nil, !t.covers(&item.Item):
		case t.ConfigFiles && (item.Secret || t.Policy.SecretKeys.Match(item.Key)):
			spared.secrets.add(g, item.Key)
		case moved && item.Version > asOf && !t.Options.Force:
			spared.later.add(g, item.Key)
		default:
			g.Rows = append(g.Rows, t.pruned(&item.Item))
			noMemory = t.Memory.Take(rowCost + len(item.Key))
		}
		return noMemory == nil
	})
	g.emptied = len(given) == 0 && len(g.Rows) == live
	sortRows(g.Rows)
	return errors.Join(err, noMemory)
}

// pruned returns the row that deletes a stored item which the input lacks.
func (t *Table) pruned(item *model.Item) Row {
	row := Row{Key: item.Key, Outcome: Pruned, Delete: true, Hide: item.Secret, Version: item.Version, Replaces: item.Version}
	row.Given.Add(model.FieldVersion)
	t.fields.Add(model.FieldAction)
	t.fields.Add(model.FieldVersion)
	return row
}
