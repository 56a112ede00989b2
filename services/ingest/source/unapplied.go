package source

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/services/ingest/outcome"
)

// Unapplied is the rows that an import, named by its id, did not publish.
type Unapplied string

func (Unapplied) name() string { return "unappliedOf" }

func (id Unapplied) read(ctx context.Context, r *reading) error {
	parent, err := r.Store.Import(ctx, string(id))
	if err != nil {
		return err
	}
	// A row rests on the version that it was compared with, so that a later change is a conflict.
	return r.addUnapplied(ctx, parent, func(change *model.Change, row *plan.Row) {
		if row.Outcome != plan.Failed || !change.Version.Given {
			change.Version = model.Some(row.Replaces)
		}
	})
}

// addUnapplied adds the rows that an import did not publish. It calls amend on those that were compared with a namespace.
func (r *reading) addUnapplied(ctx context.Context, from *model.Import, amend func(*model.Change, *plan.Row)) error {
	o, err := r.Outcomes.Open(ctx, from)
	if err != nil {
		return err
	}
	r.table.Promotion = from.PromotedFrom() != nil
	return o.Unapplied(ctx, func(g *plan.Group) error {
		secretAtSource, err := r.Outcomes.SecretAtSource(ctx, from, outcome.KeysOf(g.Rows))
		if err != nil {
			return err
		}
		for i := range g.Rows {
			change := g.Rows[i].Change(g.Namespace.Name)
			// A stray was hidden only for want of a namespace to look in.
			change.FromSecret = (change.FromSecret && !outcome.IsStray(g)) || secretAtSource[change.Key]
			if !outcome.IsStray(g) {
				amend(change, &g.Rows[i])
			}
			if err := r.table.Add(change); err != nil {
				return err
			}
		}
		return nil
	})
}

// noteLaterChanges tells the table of a retry which namespaces have changed since an import ended that never had a plan.
func (r Reader) noteLaterChanges(ctx context.Context, imp *model.Import, table *plan.Table) error {
	if imp.AsOf.IsZero() {
		return nil
	}
	changed, err := r.Store.ChangedSince(ctx, imp.AsOf)
	table.AsOf = map[model.Name]int64{}
	for _, in := range changed {
		table.AsOf[in.Name] = in.From
	}
	return err
}

// HeldEdit is the key of the plan that was made of an edit which needs approval, or has steps or a time.
type HeldEdit string

// A proposal may be approved during a rolling upgrade. Under this name an older process finds no such import, and leaves
// the edit for another attempt. Under a name that it does not know, it would find no rows and report success.
func (HeldEdit) name() string { return Unapplied("").name() }

func (key HeldEdit) read(ctx context.Context, r *reading) error {
	file, err := r.Outcomes.Plans.Open(ctx, string(key))
	if err != nil {
		return err
	}
	only, err := file.Piece(ctx, 0)
	if err != nil {
		return err
	}
	return r.table.Add(only.Groups[0].Rows[0].Change(only.Groups[0].Namespace.Name))
}

// ForRetry returns the source of an import's retry, or nil if the import has left nothing to try again.
func ForRetry(parent *model.Import) Source {
	own := Of(parent.Input)
	_, replaces := own.(Replacement)
	switch {
	case parent.Plan != "" && parent.Retires():
		return own // its rows alone would empty the namespaces, and leave them on the lists
	case parent.Plan != "":
		return Unapplied(parent.ID)
	case replaces, parent.Retires():
		return nil // a replacement's texts are its author's alone, and a retirement needs its preview
	}
	return own
}
