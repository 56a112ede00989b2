package reader

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/sluice/sluice/pkg/events"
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
	ContentType, ETag string
	// Variant lets requests share the encoded reply. With Since and the view's revisions, it must settle every
	// byte, so a masked and a revealed reply need different ones. If it is empty, the reply is made afresh.
	Variant string
	// Since says what the reply is the changes from, if it is not the whole.
	Since string
	// Write writes the body. With a Variant, it may run after the request has ended, and on behalf of other
	// principals, so the caller must have checked grants and recorded reveals before.
	Write func(context.Context, io.Writer) error

	// needsNoLayers is true if Write does not read the view's Layers.
	needsNoLayers bool
}

// Send answers 200, compressed if the request allows. If it returns an error, it has written nothing. If the reply
// fails later than that, Send breaks the connection. It ends the view's use of its Layers.
func (v *View) Send(w http.ResponseWriter, r *http.Request, reply Reply) error {
	out := &response{w: w, view: v, reply: reply, gzip: acceptsGzip(r)}
	if reply.Variant == "" {
		return out.stream(r.Context())
	}
	if reply.needsNoLayers || v.inMemory() {
		entry, err := out.shared(r.Context())
		if err == nil {
			defer entry.Release()
			// A slow client keeps only the bytes that it is being sent.
			v.lease.Release()
			out.send(entry.Value.(*encoded))
			return nil
		}
		if !errors.Is(err, memo.ErrTooLarge) && !errors.Is(err, memo.ErrNoRoom) {
			return err
		}
	}
	v.service.metrics.streamed.Inc()
	return out.stream(r.Context())
}

// NotModified answers 304, and returns that status. etag may be empty.
func (v *View) NotModified(w http.ResponseWriter, etag string) int {
	v.describe(w.Header(), etag)
	w.WriteHeader(http.StatusNotModified)
	return http.StatusNotModified
}

func (v *View) describe(header http.Header, etag string) {
	if etag != "" {
		header.Set("ETag", etag)
	}
	if v.Stale {
		header.Set(events.HeaderStale, "true")
	}
}

func (v *View) inMemory() bool {
	return !slices.ContainsFunc(v.Layers, func(layer *Snapshot) bool { return !layer.InMemory() })
}

// shared returns the encoded reply that all requests for it use.
func (r *response) shared(ctx context.Context) (*memo.Entry, error) {
	v := r.view
	key := memo.Key{Slot: r.reply.Variant + " " + v.name, Version: strconv.FormatUint(v.lease.Era, 10) + revisionsOf(v.Namespaces).tag()}
	if r.reply.Since != "" {
		key.Slot, key.Version = "changes "+key.Slot, key.Version+r.reply.Since
	}
	plain, err := v.service.encode(ctx, key, r.reply.Write)
	if err != nil {
		return nil, err
	}
	body := plain.Value.(*encoded)
	if !r.gzip || body.size < compressFrom {
		r.gzip = false
		return plain, nil
	}
	defer plain.Release()
	key.Slot = "gzip " + key.Slot
	return v.service.encode(ctx, key, func(_ context.Context, w io.Writer) error { return compress(w, body.writeTo) })
}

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
