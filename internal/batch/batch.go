package batch

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
)

// Batch is what the applier stages in one transaction.
type Batch struct {
	ID model.BatchID
	// Following is how many batches follow this one, up to NearTheEnd.
	Following int
	Groups    []plan.Group
}

// NearTheEnd is how close to the last a batch must be for it to be worth checking whether its import is complete.
const NearTheEnd = 64

// ContentType marks an encoded batch.
const ContentType = "application/vnd.sluice.batch.v1"

// Both are safe for concurrent use, and these options cannot fail.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<17))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(64<<20))
)

// purpose is what a batch is sealed for.
const purpose = "batch"

// Encode returns the batch's bytes.
func (b *Batch) Encode(keys *secret.Keys) ([]byte, error) {
	e := encoders.Get().(*encoder)
	plain, err := e.encode(toV1(b))
	if err != nil {
		return nil, err
	}
	defer encoders.Put(e)
	return keys.Seal(purpose, compressor.EncodeAll(plain, make([]byte, 0, len(plain)/4)))
}

// Decode reads what Encode wrote, in this release or an earlier one.
func Decode(keys *secret.Keys, data []byte) (*Batch, error) {
	data, err := keys.Open(purpose, data)
	if err != nil {
		return nil, err
	}
	b, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("not a batch: %w", err)
	}
	return b, nil
}

func decode(data []byte) (*Batch, error) {
	plain, err := decompressor.DecodeAll(data, nil)
	if err != nil {
		return nil, err
	}
	var stored batchV1
	if err := gob.NewDecoder(bytes.NewReader(plain)).Decode(&stored); err != nil {
		return nil, err
	}
	if len(stored.Groups) == 0 || len(stored.Groups[0].Rows) == 0 {
		return nil, errors.New("it has no rows")
	}
	return fromV1(&stored)
}
