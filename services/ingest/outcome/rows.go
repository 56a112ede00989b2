package outcome

import (
	"context"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
)

// Rows reads what became of an import's rows, from its plan and its ledger.
type Rows struct {
	*batch.File
	reader  Reader
	imp     *model.Import
	refused map[int]string // by batch number
}

// Open opens an import's plan.
func (r Reader) Open(ctx context.Context, imp *model.Import) (*Rows, error) {
	if imp.Plan == "" { // it was published at once, so none of its rows is left
		return &Rows{File: &batch.File{}, reader: r, imp: imp}, nil
	}
	file, err := r.Plans.Open(ctx, imp.Plan)
	if err != nil {
		return nil, err
	}
	refused, err := r.Store.FailedBatches(ctx, imp.Seq)
	return &Rows{file, r, imp, refused}, err
}

// Position is a place in one of an import's lists.
type Position struct {
	// Piece and Row locate a row in a plan.
	Piece int `json:"p,omitempty"`
	Row   int `json:"r,omitempty"`
	// Name and Key are those of the last published change seen.
	Name model.Name `json:"n,omitzero"`
	Key  string     `json:"k,omitempty"`
}

// Groups visits the rows of one piece, a namespace at a time. The rows of a refused batch come out failed.
func (o *Rows) Groups(ctx context.Context, piece int, visit func(*plan.Group) error) error {
	b, err := o.Piece(ctx, piece)
	if err != nil {
		return err
	}
	reason, refused := o.refused[piece]
	for _, g := range b.Groups {
		for i := 0; refused && i < len(g.Rows); i++ {
			g.Rows[i].FailBatch(reason)
		}
		if err := visit(&g); err != nil {
			return err
		}
	}
	return nil
}

// IsStray reports whether a stored plan's rows were compared with no namespace.
func IsStray(g *plan.Group) bool { return g.Namespace.ID == 0 }

// KeysOf returns the keys of some rows.
func KeysOf(rows []plan.Row) []string {
	keys := make([]string, len(rows))
	for i := range rows {
		keys[i] = rows[i].Key
	}
	return keys
}

// failedPieces lists the pieces that hold failed rows: those that planning found, then refused batches.
func (o *Rows) failedPieces() (pieces []int) {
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

// Unapplied visits the failed rows, and then the changes of a preview, or of an import that published nothing.
func (o *Rows) Unapplied(ctx context.Context, visit func(*plan.Group) error) error {
	pieces := o.failedPieces()
	withdrawn := o.imp.Status == events.Previewed || (!o.imp.Published() && o.imp.Counts.Changed()+o.imp.Counts.Pruned == 0)
	for piece := range o.Batches {
		if _, refused := o.refused[piece]; !refused && withdrawn {
			pieces = append(pieces, piece)
		}
	}
	for _, piece := range pieces {
		if err := o.Groups(ctx, piece, visit); err != nil {
			return err
		}
	}
	return nil
}
