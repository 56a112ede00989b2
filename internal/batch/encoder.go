package batch

import (
	"bytes"
	"encoding/gob"
	"sync"
)

// encoder keeps gob's buffers from one batch to the next. New ones would leave several times a batch's size as garbage.
type encoder struct {
	gob *gob.Encoder
	out bytes.Buffer
	// types is the length of the type definitions at the start of out. gob writes them only once, and each batch needs them.
	types int
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encode returns what a new gob.Encoder would write. The bytes last until the next call.
func (e *encoder) encode(b *batchV1) ([]byte, error) {
	if e.gob == nil {
		if err := e.start(); err != nil {
			return nil, err
		}
	}
	e.out.Truncate(e.types)
	err := e.gob.Encode(b)
	return e.out.Bytes(), err
}

// start encodes an empty batch twice. The first is longer by the definitions.
func (e *encoder) start() error {
	e.gob = gob.NewEncoder(&e.out)
	var ends [2]int
	for i := range ends {
		if err := e.gob.Encode(&batchV1{}); err != nil {
			return err
		}
		ends[i] = e.out.Len()
	}
	e.types = ends[0] - (ends[1] - ends[0])
	return nil
}
