// Package batch defines the rows that cross from ingest to the applier, and their
// encoding. The same bytes are a piece of a stored plan and a Kafka message, so
// fields may be added but never renamed or given a new meaning.
//
// The encoding has a checksum but is not encrypted: it carries secret values.
package batch

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Outcome is what becomes of a row.
type Outcome uint8

// The outcomes. A row is Undecided until it is compared with the store.
const (
	Undecided Outcome = iota
	Added
	Updated
	Deleted
	Pruned
	Unchanged
	Skipped
	Failed
)

func (o Outcome) String() string {
	return [...]string{"undecided", "added", "updated", "deleted", "pruned", "unchanged", "skipped", "failed"}[o]
}

// Changes reports whether the row writes a version.
func (o Outcome) Changes() bool { return o >= Added && o <= Pruned }

// Count adds one row with this outcome to c.
func (o Outcome) Count(c *events.Counts) {
	*[...]*int{&c.NotApplied, &c.Added, &c.Updated, &c.Deleted, &c.Pruned, &c.Unchanged, &c.Skipped, &c.Failed}[o]++
	if o != Pruned {
		c.Total++
	}
}

// Given is the set of columns that a row stated. The rest stay as stored.
type Given uint16

// Has reports whether the row stated a column.
func (g Given) Has(c sheet.Column) bool { return g&(1<<c) != 0 }

// Add records that the row stated a column.
func (g *Given) Add(c sheet.Column) { *g |= 1 << c }

// Row is one row of an import. A million are held at once, so rare parts are in Extra.
type Row struct {
	Key, Value, Description string
	Sheet                   string
	// Line is the row's number in its sheet, and Order its place in the whole input.
	Line, Order               int32
	Given                     Given
	Outcome                   Outcome
	HotReload, Secret, Delete bool
	// Hide is true if the value must be masked: it is a secret, replaces one, or might be one.
	Hide bool
	// Version is the version that the row was edited from.
	Version int64
	// Replaces is the key's stored version when the row was compared, or 0.
	Replaces int64
	Extra    *Extra
}

// Extra is what only some rows have.
type Extra struct {
	DependsOn string
	Faults    []Fault
	// Raw is the row as it was read, if that was not valid.
	Raw *sheet.Row
}

// Fault is one reason why a row failed.
type Fault struct {
	Field, Code, Message string
	// Pairs are the names and values of its params. A map for each of a million faults would not fit in memory.
	Pairs []string
}

// Params returns what the message was built from, by name.
func (f Fault) Params() map[string]string {
	if len(f.Pairs) == 0 {
		return nil
	}
	params := map[string]string{}
	for pair := range slices.Chunk(f.Pairs, 2) {
		params[pair[0]] = pair[len(pair)-1]
	}
	return params
}

// Fail fails the row. params are pairs of a name and a value.
func (r *Row) Fail(field, code, message string, params ...string) {
	fault := Fault{Field: field, Code: code, Message: message, Pairs: params}
	if r.Extra == nil {
		r.Extra = &Extra{}
	}
	r.Outcome, r.Extra.Faults = Failed, append(r.Extra.Faults, fault)
}

// FailBatch fails a row because the database refused its batch.
func (r *Row) FailBatch(reason string) {
	r.Fail("", "batch_failed", "the database refused this row's batch because of "+reason+"; remove the cause and retry", "reason", reason)
}

// Errors returns the row's faults as the API shows them.
func (r *Row) Errors(in store.Name) []events.RowError {
	if r.Extra == nil {
		return nil
	}
	var all []events.RowError
	for _, f := range r.Extra.Faults {
		all = append(all, events.RowError{
			Sheet: r.Sheet, Row: int(r.Line), App: fmt.Sprintf("%.80s", in.App), Env: fmt.Sprintf("%.80s", in.Env),
			Key: fmt.Sprintf("%.255s", r.Key), Field: f.Field, Code: f.Code, Message: f.Message, Params: f.Params(),
		})
	}
	return all
}

// Item returns the version that the row writes at a revision.
func (r *Row) Item(revision int64) store.Item {
	if r.Delete {
		return store.Item{Key: r.Key, Version: revision, Secret: r.Hide, Deleted: true}
	}
	return store.Item{Key: r.Key, Value: r.Value, Description: r.Description, Version: revision, HotReload: r.HotReload, Secret: r.Secret}
}

// Group is rows of one namespace, at the revision that they were compared with.
type Group struct {
	Namespace store.Namespace
	Rows      []Row
}

// Batch is what the applier stages in one transaction.
type Batch struct {
	ID store.BatchID
	// Following is how many batches follow this one.
	Following int
	Groups    []Group
}

// ContentType marks an encoded batch.
const ContentType = "application/vnd.sluice.batch.v1"

// Both are safe for concurrent use, and these options cannot fail.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<17))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(64<<20))
)

// Encode returns the batch's bytes.
func (b *Batch) Encode() ([]byte, error) {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(b); err != nil {
		return nil, err
	}
	return compressor.EncodeAll(plain.Bytes(), nil), nil
}

// Decode reads what Encode wrote.
func Decode(data []byte) (*Batch, error) {
	plain, err := decompressor.DecodeAll(data, nil)
	b := &Batch{}
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(plain)).Decode(b)
	}
	if err == nil && (len(b.Groups) == 0 || len(b.Groups[0].Rows) == 0) {
		err = errors.New("it has no rows")
	}
	if err != nil {
		return nil, fmt.Errorf("not a batch: %w", err)
	}
	return b, nil
}

// Verify checks encoded bytes against their checksum, without decoding the rows.
func Verify(data []byte) error {
	_, err := decompressor.DecodeAll(data, nil)
	return err
}
