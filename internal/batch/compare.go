package batch

import (
	"cmp"
	"context"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
)

// EachGroup visits the rows of the pieces from first up to end, a namespace of a piece at a time.
func (f *File) EachGroup(ctx context.Context, first, end int, visit func(*plan.Group) error) error {
	for piece := first; piece < end; piece++ {
		b, err := f.Piece(ctx, piece)
		if err != nil {
			return err
		}
		for i := range b.Groups {
			if err := visit(&b.Groups[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Written returns the namespaces in which a plan writes, in name order.
func (f *File) Written(ctx context.Context) (written []model.Namespace, err error) {
	err = f.EachGroup(ctx, 0, f.Batches, func(g *plan.Group) error {
		if len(written) == 0 || written[len(written)-1].Name != g.Namespace.Name {
			written = append(written, g.Namespace)
		}
		return nil
	})
	return written, err
}

// Differences visits, in order, each key that two plans do not change alike: one
// leaves it alone, or they write different items, or over different versions.
func Differences(ctx context.Context, a, b *File, visit func(model.Name, string)) error {
	left, right := &cursor{file: a}, &cursor{file: b}
	for {
		l, err := left.peek(ctx)
		if err != nil {
			return err
		}
		r, err := right.peek(ctx)
		if err != nil || (l == nil && r == nil) {
			return err
		}
		switch order := compareWrites(l, r); {
		case order < 0:
			visit(l.Namespace.Name, l.Key)
			left.skip()
		case order > 0:
			visit(r.Namespace.Name, r.Key)
			right.skip()
		default:
			if unplaced(l) != unplaced(r) || l.Replaces != r.Replaces {
				visit(l.Namespace.Name, l.Key)
			}
			left.skip()
			right.skip()
		}
	}
}

// unplaced leaves out a write's position. The same rows have the same order, though other keys may have changed their ranks.
func unplaced(row *plan.PlacedRow) model.Item {
	item := row.Item(0)
	item.Position = ""
	return item
}

// compareWrites puts nil, which is the end of a plan, last.
func compareWrites(a, b *plan.PlacedRow) int {
	switch {
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	return cmp.Or(a.Namespace.Compare(b.Namespace.Name), strings.Compare(a.Key, b.Key))
}

// cursor goes through a plan's writes, holding one batch at a time.
type cursor struct {
	file *File
	// rows are what is left of the batch before the next one.
	rows []plan.PlacedRow
	next int
}

// peek returns the current write, or nil at the end.
func (c *cursor) peek(ctx context.Context) (*plan.PlacedRow, error) {
	for len(c.rows) == 0 {
		if c.next == c.file.Batches {
			return nil, nil
		}
		b, err := c.file.Piece(ctx, c.next)
		if err != nil {
			return nil, err
		}
		c.next++
		for _, g := range b.Groups {
			for i := range g.Rows {
				c.rows = append(c.rows, plan.PlacedRow{Namespace: &g.Namespace, Row: &g.Rows[i]})
			}
		}
	}
	return &c.rows[0], nil
}

func (c *cursor) skip() { c.rows = c.rows[1:] }
