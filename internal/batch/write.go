package batch

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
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
func Write(ctx context.Context, to *blobs.Store, key string, c Contents, maxRows int) (*File, error) {
	runs := cut(c.Writes, maxRows)
	f := &File{Batches: len(runs), Fields: c.Fields, offsets: []int64{0}, blobs: to, key: key}
	runs = append(runs, cut(c.Failures, maxRows)...)
	err := to.Put(ctx, key, func(blob io.Writer) error {
		w := bufio.NewWriterSize(blob, 64<<10)
		for some := range slices.Chunk(runs, encodedAtOnce) {
			if err := f.appendPieces(w, c, some); err != nil {
				return err
			}
		}
		index, err := json.Marshal(indexV1{Offsets: f.offsets, Batches: f.Batches, Columns: uint16(f.Fields)})
		if err != nil {
			return err
		}
		_, err = w.Write(binary.BigEndian.AppendUint64(index, uint64(len(index))))
		return errors.Join(err, w.Flush())
	})
	return f, err
}

func (f *File) appendPieces(w io.Writer, c Contents, runs [][]plan.PlacedRow) error {
	var encoders errgroup.Group
	pieces := make([][]byte, len(runs))
	for i, run := range runs {
		id := model.BatchID{ImportID: c.ImportID, ImportSeq: c.ImportSeq, Number: f.Pieces() + i}
		encoders.Go(loop.Catching(func() (err error) {
			b := Batch{ID: id, Following: f.Batches - id.Number - 1, Groups: grouped(run)}
			pieces[i], err = b.Encode()
			return err
		}))
	}
	if err := encoders.Wait(); err != nil {
		return err
	}
	for _, piece := range pieces {
		if _, err := w.Write(piece); err != nil {
			return err
		}
		f.offsets = append(f.offsets, f.offsets[f.Pieces()]+int64(len(piece)))
	}
	return nil
}
