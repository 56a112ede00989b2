package reader

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/sluice/sluice/services/reader/internal/memo"
)

const (
	chunkBytes = 128 << 10
	// A shorter reply is not worth compressing.
	compressFrom = 1 << 10
)

// Reply is an answer that is made from a view.
type Reply struct {
	// ContentType is JSON's if it is empty.
	ContentType string
	// Variant lets requests share the encoded reply. With Since and what the view has of each layer, it must settle every
	// byte, so a masked and a revealed reply need different ones. If it is empty, the reply is made afresh.
	Variant string
	// Since says what the reply is the changes from, if it is not the whole.
	Since string
	// Write writes the body. With a Variant, it may run after the request has ended, and on behalf of other
	// principals, so the caller must have checked grants and recorded reveals before.
	Write func(context.Context, io.Writer) error

	// NeedsNoLayers is true if Write does not read the view's Layers.
	NeedsNoLayers bool
}

// Output is where a reply goes. Begin is called just before its first byte, so until then the reply can still
// become an error. size is -1 if the reply is made as it is sent.
type Output struct {
	TakesGzip bool
	Begin     func(size int, gzipped bool) io.Writer
}

// ErrCutShort means that a reply failed after it had begun. Its receiver must be kept from taking it for the whole.
var ErrCutShort = errors.New("the reply was cut short")

// Send sends a reply, and ends the view's use of its Layers. With any error but ErrCutShort, it has not begun.
func (v *View) Send(ctx context.Context, reply Reply, out Output) error {
	if reply.Variant == "" {
		return v.stream(ctx, reply, out)
	}
	if reply.NeedsNoLayers || v.inMemory() {
		entry, gzipped, err := v.shared(ctx, reply, out.TakesGzip)
		if err == nil {
			defer entry.Release()
			// A slow client keeps only the bytes that it is being sent.
			v.lease.Release()
			body := entry.Value.(*encoded)
			_ = body.writeTo(out.Begin(body.size, gzipped)) // the client has gone, and the size tells it that it was cut off
			return nil
		}
		if !errors.Is(err, memo.ErrTooLarge) && !errors.Is(err, memo.ErrNoRoom) {
			return err
		}
	}
	v.service.metrics.streamed.Inc()
	return v.stream(ctx, reply, out)
}

// shared returns the encoded reply that all requests for it use.
func (v *View) shared(ctx context.Context, reply Reply, takesGzip bool) (_ *memo.Entry, gzipped bool, _ error) {
	version := strconv.AppendUint(nil, v.lease.Era, 10)
	for _, ns := range v.Namespaces {
		version = strconv.AppendInt(append(version, '.'), ns.Revision, 10)
		version = append(version, ns.Overlay.Held...)
	}
	key := memo.Key{Slot: reply.Variant + " " + v.name, Version: string(version)}
	if reply.Since != "" {
		key.Slot, key.Version = "changes "+key.Slot, key.Version+" "+reply.Since
	}
	plain, err := v.service.encode(ctx, key, reply.Write)
	if err != nil {
		return nil, false, err
	}
	body := plain.Value.(*encoded)
	if !takesGzip || body.size < compressFrom {
		return plain, false, nil
	}
	defer plain.Release()
	key.Slot = "gzip " + key.Slot
	compressed, err := v.service.encode(ctx, key, func(_ context.Context, w io.Writer) error { return compress(w, body.writeTo) })
	return compressed, true, err
}

// stream makes a reply as it sends it.
func (v *View) stream(ctx context.Context, reply Reply, out Output) error {
	done, err := v.service.TakeTurn(ctx, v.caller.Principal)
	if err != nil {
		return err
	}
	defer done()
	sent := &streamed{Output: out}
	buffer := bufio.NewWriterSize(sent, chunkBytes)
	write := func(w io.Writer) error { return reply.Write(ctx, w) }
	if out.TakesGzip {
		err = compress(buffer, write)
	} else {
		err = write(buffer)
	}
	if err == nil {
		err = buffer.Flush()
	}
	if err == nil || sent.w == nil {
		return err
	}
	if !sent.gone && ctx.Err() == nil {
		v.service.Log.Error("a reply failed after it had begun, so its connection is closed", "error", err)
	}
	return ErrCutShort
}

// streamed begins an Output with its first byte.
type streamed struct {
	Output
	w io.Writer
	// gone is true once the client has stopped taking bytes.
	gone bool
}

func (s *streamed) Write(p []byte) (int, error) {
	if s.w == nil {
		s.w = s.Begin(-1, s.TakesGzip)
	}
	n, err := s.w.Write(p)
	s.gone = err != nil
	return n, err
}

var chunkBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, chunkBytes) }}

func (s *Service) encode(ctx context.Context, key memo.Key, write func(context.Context, io.Writer) error) (*memo.Entry, error) {
	neverGiveUp := func() error { return nil }
	entry, err := s.cache.Get(ctx, key, neverGiveUp, func(meter *memo.Meter) (any, error) {
		body := &encoded{meter: meter}
		buffer := chunkBuffers.Get().(*bufio.Writer)
		buffer.Reset(body)
		defer func() { buffer.Reset(nil); chunkBuffers.Put(buffer) }()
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
