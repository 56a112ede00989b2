package outcome

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
)

// Diff is a version that an import wrote or would write, and the one before it.
type Diff struct {
	// In is the namespace at the revision before.
	In   model.Namespace
	Item model.Item
	// Old is nil if the key did not exist.
	Old *model.PublishedItem
	// After is where to go on from.
	After Position

	pruned, keepsSecret bool
	// isGuess is true of a planned value of which nobody may be told whether it is the stored one.
	isGuess bool
	// hidden is true of a planned row whose value must be masked, even if it is to be made public.
	hidden bool
}

// ValueBytes is how much text the two values hold.
func (d Diff) ValueBytes() int {
	if d.Old == nil {
		return len(d.Item.Value)
	}
	return len(d.Item.Value) + len(d.Old.Value)
}

// KeysOfDiffs returns the keys of some changes.
func KeysOfDiffs(diffs []Diff) []string {
	keys := make([]string, len(diffs))
	for i := range diffs {
		keys[i] = diffs[i].Item.Key
	}
	return keys
}

// Selection picks from an import's changes. The zero value picks them all.
type Selection struct {
	From Position
	// Text, in lower case, must be in "app/env key".
	Text string
	// Outcome is added, updated or deleted, which includes pruned.
	Outcome string
}

// rejects says what it can about a change before its old version has been looked up.
func (s Selection) rejects(c Diff) bool {
	return (s.Outcome != "" && c.Item.Deleted != (s.Outcome == plan.Deleted.String())) ||
		(s.Text != "" && !model.Contains(c.In.String()+" "+c.Item.Key, s.Text))
}

// withOld fills in the old versions of changes that share a namespace, and visits the selected ones.
func (r Reader) withOld(ctx context.Context, diffs []Diff, pick Selection, visit func(Diff) bool) (more bool, err error) {
	diffs = slices.DeleteFunc(diffs, pick.rejects)
	if len(diffs) == 0 {
		return true, nil
	}
	more = true
	err = r.Store.LookupEach(ctx, diffs[0].In, KeysOfDiffs(diffs), func(at int, before *model.PublishedItem) bool {
		c := diffs[at]
		if before != nil && before.Live() {
			c.Old = before
		}
		if pick.Outcome == "" || c.Item.Deleted || (c.Old == nil) == (pick.Outcome == plan.Added.String()) {
			more = visit(c)
		}
		return more
	})
	return more && err == nil, err
}

// published visits what an import wrote, from the versions themselves, until visit returns false.
func (r Reader) published(ctx context.Context, imp *model.Import, pick Selection, visit func(Diff) bool) error {
	members, err := r.Store.Members(ctx, imp)
	if err != nil {
		return err
	}
	for _, m := range members {
		if !m.Published || m.Compare(pick.From.Name) < 0 {
			continue
		}
		if more, err := r.publishedIn(ctx, m.Namespace, pick, visit); !more {
			return err
		}
	}
	return nil
}

// The old versions of published changes are looked up when this many have been read, or this much.
const (
	DiffsAtOnce     = 500
	DiffBytesAtOnce = 2 << 20
)

// publishedIn visits what the revision after base wrote.
func (r Reader) publishedIn(ctx context.Context, base model.Namespace, pick Selection, visit func(Diff) bool) (more bool, err error) {
	after := ""
	if base.Name == pick.From.Name {
		after = pick.From.Key
	}
	var diffs []Diff
	bytes, more := 0, true
	readErr := r.Store.Written(ctx, base.At(base.Revision+1), after, func(item *model.Item) bool {
		diffs = append(diffs, Diff{In: base, Item: *item, After: Position{Name: base.Name, Key: item.Key}})
		bytes += len(item.Value)
		if len(diffs) == DiffsAtOnce || bytes > DiffBytesAtOnce {
			more, err = r.withOld(ctx, diffs, pick, visit)
			diffs, bytes = nil, 0
		}
		return more
	})
	if readErr != nil || !more {
		return false, errors.Join(readErr, err)
	}
	return r.withOld(ctx, diffs, pick, visit)
}

// Changes visits what an import has published or, if it has not, what its plan would write, until visit returns false.
func (r Reader) Changes(ctx context.Context, imp *model.Import, pick Selection, visit func(Diff) bool) error {
	switch {
	case imp.Published():
		return r.published(ctx, imp, pick, visit)
	case imp.Plan != "":
		return r.planned(ctx, imp, pick, visit)
	}
	return nil
}

// planned visits what an import's plan would write, until visit returns false.
func (r Reader) planned(ctx context.Context, imp *model.Import, pick Selection, visit func(Diff) bool) error {
	file, err := r.Plans.Open(ctx, imp.Plan)
	if err != nil {
		return err
	}
	for piece := max(pick.From.Piece, 0); piece < file.Batches; piece++ {
		b, err := file.Piece(ctx, piece)
		if err != nil {
			return err
		}
		row := 0
		for _, g := range b.Groups {
			var diffs []Diff
			for i := range g.Rows {
				row++
				if piece > pick.From.Piece || row > pick.From.Row {
					planned := &g.Rows[i]
					diffs = append(diffs, Diff{In: g.Namespace, Item: planned.Item(g.Namespace.Revision + 1),
						pruned: planned.Outcome == plan.Pruned, keepsSecret: planned.KeepsSecret() && planned.Hide, hidden: planned.Hide,
						isGuess: !planned.KeepsSecret() && !planned.Marks.Has(plan.SecretKept), After: Position{Piece: piece, Row: row}})
				}
			}
			if more, err := r.withOld(ctx, diffs, pick, visit); !more {
				return err
			}
		}
	}
	return nil
}
