package batch

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/model"
)

// ErrDamaged means that a plan's blob is not what was written.
var ErrDamaged = errors.New("the stored plan is damaged")

// File is a stored plan: a run of encoded pieces, then an index as JSON, then the
// index's length in eight bytes. The first pieces are the batches, in order of
// namespace and key. The rest hold the failed rows, in the order of the input.
type File struct {
	Batches int
	// Fields are those that the input had.
	Fields model.Fields

	// offsets has where each piece starts, and where the last one ends.
	offsets []int64
	blobs   *blobs.Store
	key     string
}

// Pieces is the number of batches plus the number of pieces of failed rows.
func (f *File) Pieces() int { return len(f.offsets) - 1 }

// Open reads a stored plan's index.
func Open(ctx context.Context, from *blobs.Store, key string) (*File, error) {
	attributes, err := from.Attributes(ctx, key)
	if err != nil {
		return nil, err
	}
	f := &File{blobs: from, key: key}
	end := attributes.Size - 8
	tail, err := f.bytes(ctx, end, attributes.Size)
	if err != nil {
		return nil, err
	}
	text, err := f.bytes(ctx, end-int64(binary.BigEndian.Uint64(tail)), end)
	if err != nil {
		return nil, err
	}
	var index indexV1
	if json.Unmarshal(text, &index) != nil || !index.fits(end) {
		return nil, ErrDamaged
	}
	f.offsets, f.Batches, f.Fields = index.Offsets, index.Batches, model.Fields(index.Columns)
	return f, nil
}

// fits reports whether the index can be that of a blob of this size.
func (i *indexV1) fits(size int64) bool {
	pieces := len(i.Offsets) - 1
	return i.Batches >= 0 && i.Batches <= pieces && slices.IsSorted(i.Offsets) && i.Offsets[pieces] <= size
}

func (f *File) bytes(ctx context.Context, start, end int64) ([]byte, error) {
	if start < 0 || end < start {
		return nil, ErrDamaged
	}
	r, err := f.blobs.NewRangeReader(ctx, f.key, start, end-start, nil)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, end-start)
	_, err = io.ReadFull(r, data)
	return data, err
}

// Encoded returns the pieces from first up to end, in one read.
func (f *File) Encoded(ctx context.Context, first, end int) ([][]byte, error) {
	base := f.offsets[first]
	data, err := f.bytes(ctx, base, f.offsets[end])
	if err != nil {
		return nil, err
	}
	pieces := make([][]byte, end-first)
	for i := range pieces {
		pieces[i] = data[f.offsets[first+i]-base : f.offsets[first+i+1]-base]
	}
	return pieces, nil
}

// Piece returns one piece, decoded.
func (f *File) Piece(ctx context.Context, number int) (*Batch, error) {
	pieces, err := f.Encoded(ctx, number, number+1)
	if err != nil {
		return nil, err
	}
	b, err := Decode(pieces[0])
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return b, nil
}
