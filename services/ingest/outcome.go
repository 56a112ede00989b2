package ingest

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
)

// outcome reads what became of an import's rows, from its plan and its ledger.
type outcome struct {
	*plan.File
	imp     *store.Import
	refused map[int]string // by batch number
}

func (s *Service) openOutcome(ctx context.Context, imp *store.Import) (*outcome, error) {
	file, err := plan.Open(ctx, s.Blobs, imp.Plan)
	if err != nil {
		return nil, err
	}
	refused, err := s.Store.FailedBatches(ctx, imp.Seq)
	return &outcome{file, imp, refused}, err
}

// position is a place in one of an import's lists.
type position struct {
	// Piece and Row locate a row in a plan.
	Piece int `json:"p,omitempty"`
	Row   int `json:"r,omitempty"`
	// Name and Key are those of the last published change seen.
	Name store.Name `json:"n,omitzero"`
	Key  string     `json:"k,omitempty"`
}

// rows visits the rows of one piece. The rows of a refused batch come out failed.
func (o *outcome) rows(ctx context.Context, piece int, visit func(store.Namespace, *batch.Row) error) error {
	b, err := o.Piece(ctx, piece)
	if err != nil {
		return err
	}
	for _, g := range b.Groups {
		for i := range g.Rows {
			if reason, refused := o.refused[piece]; refused {
				g.Rows[i].FailBatch(reason)
			}
			if err := visit(g.Namespace, &g.Rows[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// failedPieces lists the pieces that hold failed rows: those that planning found, then refused batches.
func (o *outcome) failedPieces() (pieces []int) {
	for piece := o.Batches; piece < o.Pieces(); piece++ {
		pieces = append(pieces, piece)
	}
	for piece := range o.Batches {
		if _, refused := o.refused[piece]; refused {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// unapplied visits the failed rows, and then the changes of an import that published nothing.
func (o *outcome) unapplied(ctx context.Context, visit func(store.Name, *batch.Row) error) error {
	pieces := o.failedPieces()
	for piece := range o.Batches {
		if _, refused := o.refused[piece]; !refused && o.imp.Counts.Changed()+o.imp.Counts.Pruned == 0 {
			pieces = append(pieces, piece)
		}
	}
	for _, piece := range pieces {
		if err := o.rows(ctx, piece, func(in store.Namespace, r *batch.Row) error { return visit(in.Name, r) }); err != nil {
			return err
		}
	}
	return nil
}

// change is a version that an import wrote or would write, and the one before it.
type change struct {
	in     store.Namespace // at the revision before
	item   store.Item
	old    *store.Authored // nil if the key did not exist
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
func (s selection) rejects(c change) bool {
	return (s.outcome != "" && c.item.Deleted != (s.outcome == batch.Deleted.String())) ||
		(s.text != "" && !contains(c.in.String()+" "+c.item.Key, s.text))
}

// withOld fills in the old versions of changes that share a namespace, and visits the selected ones.
func (s *Service) withOld(ctx context.Context, changes []change, pick selection, visit func(change) bool) (more bool, err error) {
	if changes = slices.DeleteFunc(changes, pick.rejects); len(changes) == 0 {
		return true, nil
	}
	keys := make([]string, len(changes))
	for i := range changes {
		keys[i] = changes[i].item.Key
	}
	old, err := s.Store.Lookup(ctx, changes[0].in, keys)
	if err != nil {
		return false, err
	}
	for _, c := range changes {
		if before := old[c.item.Key]; before != nil && before.Live() {
			c.old = before
		}
		if pick.outcome != "" && !c.item.Deleted && (c.old == nil) != (pick.outcome == batch.Added.String()) {
			continue
		}
		if !visit(c) {
			return false, nil
		}
	}
	return true, nil
}

// published visits what an import wrote, from the versions themselves, until visit returns false.
func (s *Service) published(ctx context.Context, imp *store.Import, pick selection, visit func(change) bool) error {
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
			changes := make([]change, len(items))
			for i, item := range items {
				changes[i], after = change{in: m.Namespace, item: item, after: position{Name: m.Name, Key: item.Key}}, item.Key
			}
			if more, err := s.withOld(ctx, changes, pick, visit); !more {
				return err
			}
			full = len(items) == chunk
		}
	}
	return nil
}

// planned visits what an import's plan would write, until visit returns false.
func (s *Service) planned(ctx context.Context, imp *store.Import, pick selection, visit func(change) bool) error {
	file, err := plan.Open(ctx, s.Blobs, imp.Plan)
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
			var changes []change
			for i := range g.Rows {
				if row++; piece > pick.from.Piece || row > pick.from.Row {
					r := &g.Rows[i]
					changes = append(changes, change{in: g.Namespace, item: r.Item(g.Namespace.Revision + 1),
						pruned: r.Outcome == batch.Pruned, after: position{Piece: piece, Row: row}})
				}
			}
			if more, err := s.withOld(ctx, changes, pick, visit); !more {
				return err
			}
		}
	}
	return nil
}
