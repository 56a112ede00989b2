package ingest

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
)

// diff is a version that an import wrote or would write, and the one before it.
type diff struct {
	in     model.Namespace // at the revision before
	item   model.Item
	old    *model.PublishedItem // nil if the key did not exist
	pruned bool
	after  position
}

// selection picks from an import's changes. The zero value picks them all.
type selection struct {
	from position
	// text, in lower case, must be in "app/env key".
	text string
	// outcome is added, updated or deleted, which includes pruned.
	outcome string
}

// rejects says what it can about a change before its old version has been looked up.
func (s selection) rejects(c diff) bool {
	return (s.outcome != "" && c.item.Deleted != (s.outcome == plan.Deleted.String())) ||
		(s.text != "" && !httpapi.Holds(c.in.String()+" "+c.item.Key, s.text))
}

// withOld fills in the old versions of changes that share a namespace, and visits the selected ones.
func (s *Service) withOld(ctx context.Context, diffs []diff, pick selection, visit func(diff) bool) (more bool, err error) {
	diffs = slices.DeleteFunc(diffs, pick.rejects)
	if len(diffs) == 0 {
		return true, nil
	}
	keys := make([]string, len(diffs))
	for i := range diffs {
		keys[i] = diffs[i].item.Key
	}
	old, err := s.Store.Lookup(ctx, diffs[0].in, keys)
	if err != nil {
		return false, err
	}
	for _, c := range diffs {
		if before := old[c.item.Key]; before != nil && before.Live() {
			c.old = before
		}
		if pick.outcome != "" && !c.item.Deleted && (c.old == nil) != (pick.outcome == plan.Added.String()) {
			continue
		}
		if !visit(c) {
			return false, nil
		}
	}
	return true, nil
}

// published visits what an import wrote, from the versions themselves, until visit returns false.
func (s *Service) published(ctx context.Context, imp *store.Import, pick selection, visit func(diff) bool) error {
	const chunk = 500
	members, err := s.Store.Members(ctx, imp)
	if err != nil {
		return err
	}
	for _, m := range members {
		if !m.Published || m.Compare(pick.from.Name) < 0 {
			continue
		}
		after := ""
		if m.Name == pick.from.Name {
			after = pick.from.Key
		}
		for full := true; full; {
			items, err := s.Store.Written(ctx, m.At(m.Revision+1), after, chunk)
			if err != nil {
				return err
			}
			diffs := make([]diff, len(items))
			for i, item := range items {
				diffs[i] = diff{in: m.Namespace, item: item, after: position{Name: m.Name, Key: item.Key}}
				after = item.Key
			}
			if more, err := s.withOld(ctx, diffs, pick, visit); !more {
				return err
			}
			full = len(items) == chunk
		}
	}
	return nil
}

// planned visits what an import's plan would write, until visit returns false.
func (s *Service) planned(ctx context.Context, imp *store.Import, pick selection, visit func(diff) bool) error {
	file, err := batch.Open(ctx, s.Blobs, imp.Plan)
	if err != nil {
		return err
	}
	for piece := max(pick.from.Piece, 0); piece < file.Batches; piece++ {
		b, err := file.Piece(ctx, piece)
		if err != nil {
			return err
		}
		row := 0
		for _, g := range b.Groups {
			var diffs []diff
			for i := range g.Rows {
				row++
				if piece > pick.from.Piece || row > pick.from.Row {
					r := &g.Rows[i]
					diffs = append(diffs, diff{in: g.Namespace, item: r.Item(g.Namespace.Revision + 1),
						pruned: r.Outcome == plan.Pruned, after: position{Piece: piece, Row: row}})
				}
			}
			if more, err := s.withOld(ctx, diffs, pick, visit); !more {
				return err
			}
		}
	}
	return nil
}
