package plan

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Compare gives every row its outcome, against the revisions given to Bind.
func (t *Table) Compare(ctx context.Context, st *store.Store) error {
	// Two at a time keeps the database reading while this process compares.
	readers, readCtx := errgroup.WithContext(ctx)
	readers.SetLimit(2)
	for _, g := range t.sorted() {
		readers.Go(func() error { return t.compareGroup(readCtx, st, g) })
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	for _, g := range t.strays {
		for i := range g.Rows {
			// With no namespace to look in, the key might be a stored secret.
			g.Rows[i].Hide = g.Rows[i].Hide || t.Denied
		}
	}
	if err := t.checkDependencies(ctx, st); err != nil || !t.Options.Prune {
		return err
	}
	return t.prune(ctx, st)
}

func (t *Table) compareGroup(ctx context.Context, st *store.Store, g *batch.Group) error {
	keys := make([]string, len(g.Rows))
	for i := range g.Rows {
		keys[i] = g.Rows[i].Key
	}
	keys = slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return len(key) > 4*MaxKey })
	stored, err := st.Match(ctx, g.Namespace, keys)
	if err != nil {
		return err
	}
	at := 0
	for i := range g.Rows {
		row := &g.Rows[i]
		for at < len(keys) && keys[at] < row.Key {
			at++
		}
		if at < len(keys) && keys[at] == row.Key {
			t.decide(g.Namespace.Name, row, stored[at])
		}
	}
	return nil
}

// Only returns the table's one row, for an edit.
func (t *Table) Only() (name store.Name, row batch.Row) {
	t.each(func(g *batch.Group, r *batch.Row) { name, row = g.Namespace.Name, *r })
	return name, row
}

// DecideOnly returns the table's one row with its outcome against stored.
func (t *Table) DecideOnly(stored store.Item) batch.Row {
	name, row := t.Only()
	t.decide(name, &row, stored)
	return row
}

// decide fills in what a row leaves as stored, and gives the row its outcome.
func (t *Table) decide(name store.Name, r *batch.Row, stored store.Item) {
	live, version := stored.Live(), stored.Version
	if !live {
		stored = store.Item{}
	}
	r.Replaces, r.Hide = version, r.Hide || stored.Secret
	if !r.Given.Has(sheet.Description) {
		r.Description = stored.Description
	}
	if r.Outcome == batch.Failed {
		return
	}
	if !r.Given.Has(sheet.HotReload) {
		r.HotReload = stored.HotReload
	}
	if !r.Given.Has(sheet.Secret) {
		r.Secret = r.Secret || stored.Secret
	}
	if !r.Delete && !r.Given.Has(sheet.Value) {
		switch r.Value = stored.Value; {
		case !stored.Secret:
			r.Fail(sheet.Value.String(), "no_stored_secret", "****** keeps a stored secret, but this key has none; type the real value")
			return
		case !r.Secret:
			// Otherwise anyone who may write could read any secret.
			r.Fail(sheet.Secret.String(), "secret_needs_value", "to make a secret public, type its value in place of ******")
			return
		}
	}

	switch {
	case t.KeepSecrets && r.Hide:
		r.Outcome = batch.Skipped
	case r.Delete && !live, !r.Delete && live && r.Item(version) == stored:
		r.Outcome = batch.Unchanged
	case !r.Delete && live && t.Options.OnExisting == events.OnExistingSkip:
		r.Outcome = batch.Skipped
	case !r.Delete && live && t.Options.OnExisting == events.OnExistingFail:
		r.Fail(sheet.Key.String(), "key_exists", "the key exists with other contents and on-existing is fail; remove the row, or overwrite")
	case r.Given.Has(sheet.Version) && version > r.Version && (live || r.Version > 0) && !t.Options.Force:
		r.Fail(sheet.Version.String(), "version_conflict",
			fmt.Sprintf("the item changed at version %d, after this row's version %d; look at its history, then redo the row or use --force", version, r.Version),
			"stored", strconv.FormatInt(version, 10), "version", strconv.FormatInt(r.Version, 10))
	case r.Delete:
		r.Outcome = batch.Deleted
	default:
		if r.Outcome = batch.Added; live {
			r.Outcome = batch.Updated
		}
		for _, v := range t.Policy.Rules.Check(name.App, name.Env, r.Key, r.Value) {
			r.Fail(v.Field, v.Code, v.Message, "want", v.Want)
		}
	}
}

// prune adds a delete for each stored key that the input lacks. A failed row may
// be a key that was meant to stay, so it protects its namespace.
func (t *Table) prune(ctx context.Context, st *store.Store) error {
	if len(t.strays) > 0 {
		t.Warnings = append(t.Warnings, "nothing is pruned, because a failed row's app or env cannot be read")
		return nil
	}
	var protected []string
	for _, g := range t.sorted() {
		if slices.ContainsFunc(g.Rows, func(r batch.Row) bool { return r.Outcome == batch.Failed }) {
			protected = append(protected, g.Namespace.String())
			continue
		}
		given := g.Rows
		err := st.Items(ctx, g.Namespace, "", func(item *store.Authored) bool {
			if find(given, item.Key) == nil {
				row := batch.Row{Key: item.Key, Outcome: batch.Pruned, Delete: true, Hide: item.Secret, Version: item.Version, Replaces: item.Version}
				row.Given.Add(sheet.Version)
				g.Rows = append(g.Rows, row)
				t.columns.Add(sheet.Action)
				t.columns.Add(sheet.Version)
			}
			return true
		})
		if err != nil {
			return err
		}
		sortRows(g.Rows)
	}
	if len(protected) > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("nothing is pruned in namespaces that have failed rows (%d, the first being %s)", len(protected), protected[0]))
	}
	return nil
}
