package reader

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"

	"github.com/sluice/sluice/services/reader/internal/memo"
)

func (s *Service) encode(ctx context.Context, key memo.Key, write func(context.Context, io.Writer) error) (*memo.Entry, error) {
	neverGiveUp := func() error { return nil }
	entry, err := s.cache.Get(ctx, key, neverGiveUp, func(meter *memo.Meter) (any, error) {
		body := &encoded{meter: meter}
		buffer := bufio.NewWriterSize(body, chunkBytes)
		err := cmp.Or(write(context.Background(), buffer), buffer.Flush())
		if errors.Is(err, memo.ErrTooLarge) {
			// That is kept too, so that the next request does not find it out again.
			meter.Reset()
			return &encoded{tooLarge: true}, nil
		}
		return body, err
	})
	if err == nil && entry.Value.(*encoded).tooLarge {
		entry.Release()
		return nil, memo.ErrTooLarge
	}
	return entry, err
}

// encoded is a reply's body. It is in chunks so that it is never copied to grow.
type encoded struct {
	meter    *memo.Meter
	chunks   [][]byte
	size     int
	tooLarge bool
}

func (e *encoded) Write(p []byte) (int, error) {
	if err := e.meter.Add(len(p)); err != nil {
		return 0, err
	}
	e.chunks = append(e.chunks, bytes.Clone(p))
	e.size += len(p)
	return len(p), nil
}

func (e *encoded) writeTo(w io.Writer) error {
	for _, chunk := range e.chunks {
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

// compress leaves the stream unfinished if write fails.
func compress(w io.Writer, write func(io.Writer) error) error {
	compressor, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // it fails only for an unknown level
	if err := write(compressor); err != nil {
		return err
	}
	return compressor.Close()
}
