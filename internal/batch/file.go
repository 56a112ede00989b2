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
	"github.com/sluice/sluice/internal/secret"
)

// ErrDamaged means that a plan's blob is not what was written.
var ErrDamaged = errors.New("the stored plan is damaged")

// Plans is where plans are stored.
type Plans struct {
	Blobs *blobs.Store
	Keys  *secret.Keys
}

// File is a stored plan: a run of encoded pieces, then an index as JSON, then the
// index's length in eight bytes. The first pieces are the batches, in order of
// namespace and key. The rest hold the failed rows, in the order of the input.
// It is not safe for concurrent use.
type File struct {
	Batches int
	// Fields are those that the input had.
	Fields model.Fields

	// offsets has where each piece starts, and where the last one ends.
	offsets []int64
	plans   Plans
	key     string
}

// Pieces is the number of batches plus the number of pieces of failed rows.
func (f *File) Pieces() int { return max(len(f.offsets)-1, 0) }

// Open reads a stored plan's index.
func (p Plans) Open(ctx context.Context, key string) (*File, error) {
	f := &File{plans: p, key: key}
	err := f.readIndex(ctx)
	if errors.Is(err, ErrDamaged) { // Seal may have replaced the blob between two reads
		err = f.readIndex(ctx)
	}
	return f, err
}

func (f *File) readIndex(ctx context.Context) error {
	attributes, err := f.plans.Blobs.Attributes(ctx, f.key)
	if err != nil {
		return err
	}
	end := attributes.Size - 8
	tail, err := f.bytes(ctx, end, attributes.Size)
	if err != nil {
		return err
	}
	text, err := f.bytes(ctx, end-int64(binary.BigEndian.Uint64(tail)), end)
	if err != nil {
		return err
	}
	var index indexV1
	if json.Unmarshal(text, &index) != nil || !index.fits(end) || (f.offsets != nil && len(index.Offsets) != len(f.offsets)) {
		return ErrDamaged
	}
	f.offsets, f.Batches, f.Fields = index.Offsets, index.Batches, model.Fields(index.Columns)
	return nil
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
	r, err := f.plans.Blobs.NewRangeReader(ctx, f.key, start, end-start)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, end-start)
	_, err = io.ReadFull(r, data)
	return data, err
}

// Encoded returns the pieces from first up to end, as they are sent: checked and sealed.
func (f *File) Encoded(ctx context.Context, first, end int) ([][]byte, error) {
	return readPieces(ctx, f, first, end, func(stored []byte) ([]byte, error) {
		// A damaged piece would be dead-lettered and sent again for ever.
		plain, err := f.plans.Keys.Open(purpose, stored)
		if err == nil {
			_, err = decompressor.DecodeAll(plain, nil)
		}
		if err != nil || secret.IsSealed(stored) {
			return stored, err
		}
		return f.plans.Keys.Seal(purpose, plain)
	})
}

// Piece returns one piece, decoded.
func (f *File) Piece(ctx context.Context, number int) (*Batch, error) {
	pieces, err := readPieces(ctx, f, number, number+1, func(stored []byte) (*Batch, error) { return Decode(f.plans.Keys, stored) })
	if err != nil {
		return nil, err
	}
	return pieces[0], nil
}

// readPieces parses some pieces. Seal moves them within the blob, so it reads the index again before it believes in damage.
func readPieces[T any](ctx context.Context, f *File, first, end int, parse func([]byte) (T, error)) ([]T, error) {
	pieces, err := readPiecesOnce(ctx, f, first, end, parse)
	if !errors.Is(err, ErrDamaged) {
		return pieces, err
	}
	if err := f.readIndex(ctx); err != nil {
		return nil, err
	}
	return readPiecesOnce(ctx, f, first, end, parse)
}

func readPiecesOnce[T any](ctx context.Context, f *File, first, end int, parse func([]byte) (T, error)) ([]T, error) {
	base := f.offsets[first]
	data, err := f.bytes(ctx, base, f.offsets[end])
	if err != nil {
		return nil, err
	}
	pieces := make([]T, end-first)
	for i := range pieces {
		pieces[i], err = parse(data[f.offsets[first+i]-base : f.offsets[first+i+1]-base])
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	return pieces, nil
}
