package plan

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// maxBatchBytes keeps a batch well under Kafka's default message limit.
const maxBatchBytes = 512 << 10

// encodedAtOnce is how many pieces are encoded side by side. Staging cannot start until all are.
const encodedAtOnce = 16

// ErrDamaged means that a plan's blob is not what was written.
var ErrDamaged = errors.New("the stored plan is damaged")

// File is a stored plan: a run of encoded pieces, then this index as JSON, then
// the index's length in eight bytes. The first pieces are the batches, in order of
// namespace and key. The rest hold the failed rows, in the order of the input.
type File struct {
	// Offsets has where each piece starts, and where the last one ends.
	Offsets []int64 `json:"offsets"`
	Batches int     `json:"batches"`
	// Columns are those that the input had.
	Columns batch.Given `json:"columns"`

	blobs *blobs.Store
	key   string
}

// Pieces is the number of batches plus the number of pieces of failed rows.
func (f *File) Pieces() int { return len(f.Offsets) - 1 }

type placed struct {
	group *batch.Group
	row   *batch.Row
}

// cut splits rows into runs of at most maxRows rows and, unless one row is larger, maxBatchBytes.
func cut(rows []placed, maxRows int) (runs [][]placed) {
	start, bytes := 0, 0
	for i, p := range rows {
		size := 64 + len(p.row.Key) + len(p.row.Value) + len(p.row.Description) + len(p.row.Sheet)
		if i == start || p.group != rows[i-1].group {
			size += 32 + len(p.group.Namespace.App) + len(p.group.Namespace.Env)
		}
		if extra := p.row.Extra; extra != nil {
			if size += len(extra.DependsOn); extra.Raw != nil {
				for _, cell := range extra.Raw.Cells {
					size += len(cell)
				}
			}
		}
		if i > start && (i-start == maxRows || bytes+size > maxBatchBytes) {
			runs, start, bytes = append(runs, rows[start:i]), i, 0
		}
		bytes += size
	}
	if start < len(rows) {
		runs = append(runs, rows[start:])
	}
	return runs
}

func grouped(run []placed) (groups []batch.Group) {
	rows := make([]batch.Row, len(run))
	for i, p := range run {
		if i == 0 || p.group != run[i-1].group {
			groups = append(groups, batch.Group{Namespace: p.group.Namespace, Rows: rows[i:i]})
		}
		last := &groups[len(groups)-1]
		last.Rows = append(last.Rows, *p.row)
	}
	return groups
}

// Write stores a compared table's plan under key. It also returns the first row errors.
func (t *Table) Write(ctx context.Context, to *blobs.Store, key string, imp *store.Import, batchRows int) (*File, []events.RowError, error) {
	var changes, failures []placed
	t.each(func(g *batch.Group, r *batch.Row) {
		if r.Outcome.Changes() {
			changes = append(changes, placed{g, r})
		} else if r.Outcome == batch.Failed {
			failures = append(failures, placed{g, r})
		}
	})
	slices.SortFunc(failures, func(a, b placed) int { return int(a.row.Order - b.row.Order) })
	var first []events.RowError
	for _, p := range failures[:min(len(failures), events.Shown)] {
		first = append(first, p.row.Errors(p.group.Namespace.Name)...)
	}
	runs := cut(changes, batchRows)
	f := &File{Offsets: []int64{0}, Batches: len(runs), Columns: t.columns, blobs: to, key: key}
	err := to.Put(ctx, key, func(blob io.Writer) error {
		w := bufio.NewWriterSize(blob, 64<<10)
		for some := range slices.Chunk(append(runs, cut(failures, batchRows)...), encodedAtOnce) {
			var encoders errgroup.Group
			pieces := make([][]byte, len(some))
			for i, run := range some {
				number := f.Pieces() + i
				encoders.Go(func() (err error) {
					b := batch.Batch{ID: store.BatchID{ImportID: imp.ID, ImportSeq: imp.Seq, Number: number}, Following: f.Batches - number - 1, Groups: grouped(run)}
					pieces[i], err = b.Encode()
					return err
				})
			}
			if err := encoders.Wait(); err != nil {
				return err
			}
			for _, piece := range pieces {
				if _, err := w.Write(piece); err != nil {
					return err
				}
				f.Offsets = append(f.Offsets, f.Offsets[f.Pieces()]+int64(len(piece)))
			}
		}
		index, err := json.Marshal(f)
		if err != nil {
			return err
		}
		_, err = w.Write(binary.BigEndian.AppendUint64(index, uint64(len(index))))
		return errors.Join(err, w.Flush())
	})
	return f, first[:min(len(first), events.Shown)], err
}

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
	index, err := f.bytes(ctx, end-int64(binary.BigEndian.Uint64(tail)), end)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(index, f) != nil || f.Batches > f.Pieces() {
		return nil, ErrDamaged
	}
	return f, nil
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
	base := f.Offsets[first]
	data, err := f.bytes(ctx, base, f.Offsets[end])
	if err != nil {
		return nil, err
	}
	pieces := make([][]byte, end-first)
	for i := range pieces {
		pieces[i] = data[f.Offsets[first+i]-base : f.Offsets[first+i+1]-base]
	}
	return pieces, nil
}

// Piece returns one piece, decoded.
func (f *File) Piece(ctx context.Context, number int) (*batch.Batch, error) {
	pieces, err := f.Encoded(ctx, number, number+1)
	if err != nil {
		return nil, err
	}
	b, err := batch.Decode(pieces[0])
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return b, nil
}
