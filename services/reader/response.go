package reader

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// stallLimit is how long a client may take over one chunk. A slower one is cut off, to free what it holds.
const stallLimit = 30 * time.Second

// response writes one reply. Its headers go with its first byte, so until then it can still become an error.
type response struct {
	w     http.ResponseWriter
	view  *View
	reply Reply
	gzip  bool
	begun bool
	// gone is true once the client has stopped taking bytes.
	gone bool
}

func (r *response) Write(p []byte) (int, error) {
	if !r.begun {
		r.begun = true
		header := r.w.Header()
		r.view.describe(header, r.reply.ETag)
		header.Set("Content-Type", cmp.Or(r.reply.ContentType, "application/json"))
		header.Set("Vary", "Accept-Encoding")
		if r.gzip {
			header.Set("Content-Encoding", "gzip")
		}
	}
	_ = http.NewResponseController(r.w).SetWriteDeadline(time.Now().Add(stallLimit)) // without it, the server's own applies
	n, err := r.w.Write(p)
	r.gone = err != nil
	return n, err
}

func (r *response) send(body *encoded) {
	r.w.Header().Set("Content-Length", strconv.Itoa(body.size))
	_ = body.writeTo(r) // the client has gone, and the length tells it that it was cut off
}

// stream makes the reply as it sends it.
func (r *response) stream(ctx context.Context) error {
	s := r.view.service
	done, err := s.streams.Take(ctx, r.view.principal.Name)
	if err != nil {
		return err
	}
	defer done()
	buffer := bufio.NewWriterSize(r, chunkBytes)
	write := func(w io.Writer) error { return r.reply.Write(ctx, w) }
	if r.gzip {
		err = compress(buffer, write)
	} else {
		err = write(buffer)
	}
	if err == nil {
		err = buffer.Flush()
	}
	if err == nil || !r.begun {
		return err
	}
	if !r.gone && ctx.Err() == nil {
		s.Log.Error("a reply failed after it had begun, so its connection is closed", "error", err)
	}
	// Returning would end the body properly, and a part of it could pass for the whole.
	panic(http.ErrAbortHandler)
}

// compress leaves the stream unfinished if write fails.
func compress(w io.Writer, write func(io.Writer) error) error {
	compressor, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // it fails only for an unknown level
	if err := write(compressor); err != nil {
		return err
	}
	return compressor.Close()
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		coding, weight, weighted := strings.Cut(offer, ";")
		if strings.EqualFold(strings.TrimSpace(coding), "gzip") {
			q, _ := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(weight), "q="), 64) // what is no number is no consent
			return !weighted || q > 0
		}
	}
	return false
}
