// Package httpreply is what the adapters that speak HTTP share: who a request is from, and how a reply is sent.
package httpreply

import (
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
)

// CallerOf returns who a request is from. An instance that gives no name goes by its address, less the port, which keeps changing.
func CallerOf(call *httpapi.Call, client string) reader.Caller {
	r := call.Request
	host, _, _ := net.SplitHostPort(r.RemoteAddr) // empty if there is no port
	name := cmp.Or(strings.TrimSpace(r.Header.Get(events.HeaderInstance)), host, r.RemoteAddr)
	identified := Named(call) && r.Header.Get(events.HeaderRollouts) != events.SkipRollouts
	return reader.Caller{
		Principal: call.Principal, Instance: name, Identified: identified, Client: client, Stopping: call.Stopping, Parking: call.Spot,
	}
}

// Named reports whether a request gives its instance's name.
func Named(call *httpapi.Call) bool {
	return strings.TrimSpace(call.Request.Header.Get(events.HeaderInstance)) != ""
}

// Proxied reports whether a request's address is known to be that of a proxy.
func Proxied(call *httpapi.Call) bool {
	header := call.Request.Header
	return header.Get("Forwarded") != "" || header.Get("X-Forwarded-For") != "" || header.Get("X-Real-Ip") != ""
}

// RetryLater tells a caller that has found no place when to come back.
func RetryLater(call *httpapi.Call, err error) error {
	if refusal, ok := errors.AsType[*model.Refusal](err); ok && refusal.Code == events.CodeTooMany {
		call.Response.Header().Set("Retry-After", "1")
	}
	return err
}

// Send answers 200, compressed if the request allows. etag may be empty. If the reply fails once it has begun, Send breaks the connection.
func Send(call *httpapi.Call, v *reader.View, reply reader.Reply, etag string) (*httpapi.Written, error) {
	begin := func(size int, gzipped bool) io.Writer {
		Describe(call, v, etag)
		header := call.Response.Header()
		header.Set("Content-Type", cmp.Or(reply.ContentType, "application/json"))
		header.Set("Vary", "Accept-Encoding")
		if gzipped {
			header.Set("Content-Encoding", "gzip")
		}
		if size >= 0 {
			header.Set("Content-Length", strconv.Itoa(size))
		}
		return deadlined{call.Response}
	}
	err := v.Send(call.Request.Context(), reply, reader.Output{TakesGzip: acceptsGzip(call.Request), Begin: begin})
	if errors.Is(err, reader.ErrCutShort) {
		panic(http.ErrAbortHandler) // returning would end the body properly
	}
	return call.Sent(http.StatusOK, err)
}

// NotModified answers 304. etag may be empty.
func NotModified(call *httpapi.Call, v *reader.View, etag string) (*httpapi.Written, error) {
	Describe(call, v, etag)
	call.Response.WriteHeader(http.StatusNotModified)
	return call.Sent(http.StatusNotModified, nil)
}

// Describe sets the headers of an answer from a view. etag may be empty.
func Describe(call *httpapi.Call, v *reader.View, etag string) {
	if etag != "" {
		call.Response.Header().Set("ETag", etag)
	}
	if v.Stale {
		call.Response.Header().Set(events.HeaderStale, "true")
	}
}

// stallLimit is how long a client may take over one chunk. A slower one is cut off, to free what it holds.
const stallLimit = 30 * time.Second

// WithDeadline returns a writer that cuts off a client which stalls.
func WithDeadline(w http.ResponseWriter) io.Writer { return deadlined{w} }

type deadlined struct{ http.ResponseWriter }

func (w deadlined) Write(p []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(stallLimit)) // without it, the server's own applies
	return w.ResponseWriter.Write(p)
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
