//go:build stack

package chaos

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// gate stands in front of an HTTP server, and can fail its requests.
type gate struct {
	*httptest.Server
	trouble atomic.Pointer[trouble]
	// troubled counts the requests that have met one.
	troubled atomic.Int64
}

// trouble is what befalls a request. It may pass it on to the server.
type trouble func(w http.ResponseWriter, request *http.Request, server http.Handler)

func unavailable(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

func replyLost(_ http.ResponseWriter, request *http.Request, server http.Handler) {
	server.ServeHTTP(httptest.NewRecorder(), request)
	panic(http.ErrAbortHandler) // hangs up
}

// newGate shows watch the body of each request.
func newGate(t *testing.T, server string, watch func([]byte)) *gate {
	address, err := url.Parse(server)
	require.NoError(t, err)
	proxy, g := httputil.NewSingleHostReverseProxy(address), new(gate)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // its sender was killed halfway
		}
		watch(body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		if befall := g.trouble.Load(); befall != nil {
			g.troubled.Add(1)
			(*befall)(w, request, proxy)
			return
		}
		proxy.ServeHTTP(w, request)
	}))
	t.Cleanup(g.Close)
	return g
}
