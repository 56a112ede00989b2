package park

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"runtime/debug"
	"sync"
	"time"
)

// parked is a request in the lot.
type parked struct {
	conn    *conn
	request *http.Request
	began   time.Time
	// wait is the one that is to come, if any, and result is that of the last.
	wait   func(context.Context) any
	result any
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriter(nil) }}

// answer has a server's handler take the request again, and reports whether the connection is then fit for another.
// Sending it through the server itself would take twice as long.
func (p *parked) answer(ctx context.Context, server *http.Server) (reusable bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != any(http.ErrAbortHandler) {
			cmp.Or(server.ErrorLog, log.Default()).Printf("panic serving a parked request: %v\n%s", cause, debug.Stack())
		}
	}()
	w := &response{parked: p, header: http.Header{}, out: buffers.Get().(*bufio.Writer)}
	w.out.Reset(p.conn)
	defer buffers.Put(w.out)
	if server.WriteTimeout > 0 && w.SetWriteDeadline(time.Now().Add(server.WriteTimeout)) != nil {
		return false
	}
	server.Handler.ServeHTTP(w, p.request.WithContext(ctx))
	return p.wait == nil && w.finish() == nil && p.keepsAlive()
}

func (p *parked) keepsAlive() bool { return p.request.ProtoAtLeast(1, 1) && !p.request.Close }

// response is the http.ResponseWriter of a parked request.
type response struct {
	*parked
	header http.Header
	// out keeps its first error, for finish to return.
	out *bufio.Writer
	// body is nil until the header has been written.
	body io.Writer
}

func (w *response) Header() http.Header { return w.header }

func (w *response) WriteHeader(status int) {
	if w.body != nil {
		return
	}
	w.body = w.out
	if status != http.StatusNotModified && w.header.Get("Content-Length") == "" && w.request.ProtoAtLeast(1, 1) {
		w.header.Set("Transfer-Encoding", "chunked")
		w.body = httputil.NewChunkedWriter(w.out)
	}
	if !w.keepsAlive() {
		w.header.Set("Connection", "close")
	}
	w.header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
	fmt.Fprintf(w.out, "HTTP/1.1 %d %s\r\n", status, http.StatusText(status))
	_ = w.header.Write(w.out)
	_, _ = w.out.WriteString("\r\n")
}

func (w *response) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.body.Write(p)
}

// SetWriteDeadline is for http.ResponseController.
func (w *response) SetWriteDeadline(deadline time.Time) error {
	return w.conn.SetWriteDeadline(deadline)
}

func (w *response) finish() error {
	w.WriteHeader(http.StatusOK)
	if chunks, chunked := w.body.(io.Closer); chunked {
		_ = chunks.Close()
		_, _ = w.out.WriteString("\r\n")
	}
	return w.out.Flush()
}
