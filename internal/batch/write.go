package batch

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"slices"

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
	Writes   iter.Seq2[plan.PlacedRow, error]
	Failures []plan.PlacedRow
	// Fields are those that the input had.
	Fields model.Fields
}

// Write stores a plan under key, in pieces of at most maxRows rows. It holds only the last few of the writes' pieces.
func (p Plans) Write(ctx context.Context, key string, c Contents, maxRows int) (*File, error) {
	f := &File{Fields: c.Fields, plans: p, key: key}
	return f, f.put(ctx, func(w io.Writer) error {
		writes, failures := cutter{maxRows: maxRows}, cutter{maxRows: maxRows}
		for row, err := range c.Writes {
			if err != nil {
				return err
			}
			writes.add(row)
			f.Batches = f.Pieces() + len(writes.runs)
			if len(writes.runs) > NearTheEnd+encodedAtOnce {
				if err := f.encode(w, c, writes.runs[:encodedAtOnce]); err != nil {
					return err
				}
				writes.runs = slices.Delete(writes.runs, 0, encodedAtOnce)
			}
		}
		for _, row := range c.Failures {
			failures.add(row)
		}
		for runs := range slices.Chunk(slices.Concat(writes.runs, failures.runs), encodedAtOnce) {
			if err := f.encode(w, c, runs); err != nil {
				return err
			}
		}
		return nil
	})
}

// encode writes some runs of rows as the next pieces.
func (f *File) encode(w io.Writer, c Contents, runs [][]plan.PlacedRow) error {
	var encoding errgroup.Group
	pieces := make([][]byte, len(runs))
	for i, run := range runs {
		id := model.BatchID{ImportID: c.ImportID, ImportSeq: c.ImportSeq, Number: f.Pieces() + i}
		encoding.Go(loop.Catching(func() (err error) {
			b := Batch{ID: id, Following: min(f.Batches-id.Number-1, NearTheEnd), Groups: grouped(run)}
			pieces[i], err = b.Encode(f.plans.Keys)
			return err
		}))
	}
	if err := encoding.Wait(); err != nil {
		return err
	}
	return f.append(w, pieces)
}

func (f *File) append(w io.Writer, pieces [][]byte) error {
	for _, piece := range pieces {
		if _, err := w.Write(piece); err != nil {
			return err
		}
		f.offsets = append(f.offsets, f.offsets[f.Pieces()]+int64(len(piece)))
	}
	return nil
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
	return true, sealed.put(ctx, func(w io.Writer) error {
		for first := 0; first < old.Pieces(); first += encodedAtOnce {
			pieces, err := old.Encoded(ctx, first, min(first+encodedAtOnce, old.Pieces()))
			if err != nil {
				return err
			}
			if err := sealed.append(w, pieces); err != nil {
				return err
			}
		}
		return nil
	})
}

// put stores the pieces that write appends, and their index.
func (f *File) put(ctx context.Context, write func(io.Writer) error) error {
	f.offsets = []int64{0}
	return f.plans.Blobs.Put(ctx, f.key, func(blob io.Writer) error {
		w := bufio.NewWriterSize(blob, 64<<10)
		if err := write(w); err != nil {
			return err
		}
		index, err := json.Marshal(indexV1{Offsets: f.offsets, Batches: f.Batches, Columns: uint16(f.Fields)})
		if err != nil {
			return err
		}
		_, err = w.Write(binary.BigEndian.AppendUint64(index, uint64(len(index))))
		return errors.Join(err, w.Flush())
	})
}

// Listed returns rows that are in memory, for Contents.
func Listed(rows []plan.PlacedRow) iter.Seq2[plan.PlacedRow, error] {
	return func(yield func(plan.PlacedRow, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}
