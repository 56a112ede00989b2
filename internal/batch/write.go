package batch

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
)

// encodedAtOnce is how many pieces are encoded side by side. Staging cannot start until all are.
const encodedAtOnce = 16

// Contents are what goes into a stored plan.
type Contents struct {
	ImportID  string
	ImportSeq int64
	// Writes become the batches, and Failures the pieces after them.
	Writes, Failures []plan.PlacedRow
	// Fields are those that the input had.
	Fields model.Fields
}

// Write stores a plan under key, in pieces of at most maxRows rows.
func (p Plans) Write(ctx context.Context, key string, c Contents, maxRows int) (*File, error) {
	runs := cut(c.Writes, maxRows)
	f := &File{Batches: len(runs), Fields: c.Fields, plans: p, key: key}
	runs = append(runs, cut(c.Failures, maxRows)...)
	return f, f.put(ctx, len(runs), func(first, end int) ([][]byte, error) {
		var encoding errgroup.Group
		pieces := make([][]byte, end-first)
		for number := first; number < end; number++ {
			encoding.Go(loop.Catching(func() (err error) {
				id := model.BatchID{ImportID: c.ImportID, ImportSeq: c.ImportSeq, Number: number}
				b := Batch{ID: id, Following: f.Batches - number - 1, Groups: grouped(runs[number])}
				pieces[number-first], err = b.Encode(p.Keys)
				return err
			}))
		}
		return pieces, encoding.Wait()
	})
}

// Seal writes a plan again with its pieces sealed, unless they are already. It reports whether it did.
func (p Plans) Seal(ctx context.Context, key string) (bool, error) {
	old, err := p.Open(ctx, key)
	if err != nil || old.Pieces() == 0 {
		return false, err
	}
	first, err := old.bytes(ctx, 0, old.offsets[1])
	if err != nil || secret.IsSealed(first) {
		return false, err
	}
	sealed := &File{Batches: old.Batches, Fields: old.Fields, plans: p, key: key}
	return true, sealed.put(ctx, old.Pieces(), func(first, end int) ([][]byte, error) { return old.Encoded(ctx, first, end) })
}

// put stores the file's pieces, which it asks for a few at a time, and its index.
func (f *File) put(ctx context.Context, count int, pieces func(first, end int) ([][]byte, error)) error {
	f.offsets = []int64{0}
	return f.plans.Blobs.Put(ctx, f.key, func(blob io.Writer) error {
		w := bufio.NewWriterSize(blob, 64<<10)
		for first := 0; first < count; first += encodedAtOnce {
			some, err := pieces(first, min(first+encodedAtOnce, count))
			if err != nil {
				return err
			}
			for _, piece := range some {
				if _, err := w.Write(piece); err != nil {
					return err
				}
				f.offsets = append(f.offsets, f.offsets[f.Pieces()]+int64(len(piece)))
			}
		}
		index, err := json.Marshal(indexV1{Offsets: f.offsets, Batches: f.Batches, Columns: uint16(f.Fields)})
		if err != nil {
			return err
		}
		_, err = w.Write(binary.BigEndian.AppendUint64(index, uint64(len(index))))
		return errors.Join(err, w.Flush())
	})
}
