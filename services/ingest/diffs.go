package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
)

// diff is a version that an import wrote or would write, and the one before it.
type diff struct {
	in                  model.Namespace // at the revision before
	item                model.Item
	old                 *model.PublishedItem // nil if the key did not exist
	pruned, keepsSecret bool
	// hidden is true of a planned row whose value must be masked, even if it is to be made public.
	hidden bool
	after  position
}

func (d diff) valueBytes() int {
	if d.old == nil {
		return len(d.item.Value)
	}
	return len(d.item.Value) + len(d.old.Value)
}

func keysOfDiffs(diffs []diff) []string {
	keys := make([]string, len(diffs))
	for i := range diffs {
		keys[i] = diffs[i].item.Key
	}
	return keys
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
	more = true
	err = s.Store.LookupEach(ctx, diffs[0].in, keysOfDiffs(diffs), func(at int, before *model.PublishedItem) bool {
		c := diffs[at]
		if before != nil && before.Live() {
			c.old = before
		}
		if pick.outcome == "" || c.item.Deleted || (c.old == nil) == (pick.outcome == plan.Added.String()) {
			more = visit(c)
		}
		return more
	})
	return more && err == nil, err
}

// published visits what an import wrote, from the versions themselves, until visit returns false.
func (s *Service) published(ctx context.Context, imp *store.Import, pick selection, visit func(diff) bool) error {
	members, err := s.Store.Members(ctx, imp)
	if err != nil {
		return err
	}
	for _, m := range members {
		if !m.Published || m.Compare(pick.from.Name) < 0 {
			continue
		}
		if more, err := s.publishedIn(ctx, m.Namespace, pick, visit); !more {
			return err
		}
	}
	return nil
}

// The old versions of published changes are looked up when this many have been read, or this much.
const (
	diffsAtOnce     = 500
	diffBytesAtOnce = 2 << 20
)

// publishedIn visits what the revision after base wrote.
func (s *Service) publishedIn(ctx context.Context, base model.Namespace, pick selection, visit func(diff) bool) (more bool, err error) {
	after := ""
	if base.Name == pick.from.Name {
		after = pick.from.Key
	}
	var diffs []diff
	bytes, more := 0, true
	readErr := s.Store.Written(ctx, base.At(base.Revision+1), after, func(item *model.Item) bool {
		diffs = append(diffs, diff{in: base, item: *item, after: position{Name: base.Name, Key: item.Key}})
		bytes += len(item.Value)
		if len(diffs) == diffsAtOnce || bytes > diffBytesAtOnce {
			more, err = s.withOld(ctx, diffs, pick, visit)
			diffs, bytes = nil, 0
		}
		return more
	})
	if readErr != nil || !more {
		return false, errors.Join(readErr, err)
	}
	return s.withOld(ctx, diffs, pick, visit)
}

// planned visits what an import's plan would write, until visit returns false.
func (s *Service) planned(ctx context.Context, imp *store.Import, pick selection, visit func(diff) bool) error {
	file, err := s.plans.Open(ctx, imp.Plan)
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
						pruned: r.Outcome == plan.Pruned, keepsSecret: r.KeepsSecret(), hidden: r.Hide,
						after: position{Piece: piece, Row: row}})
				}
			}
			if more, err := s.withOld(ctx, diffs, pick, visit); !more {
				return err
			}
		}
	}
	return nil
}
