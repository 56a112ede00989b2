//go:build browser

package browser

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/nodetest"
)

func proxyTo(t *testing.T, address string) http.Handler {
	target, err := url.Parse(address)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // a browser abandons requests all the time
	return proxy
}

func closing(server *httptest.Server) func() {
	return func() {
		server.CloseClientConnections()
		server.Close()
	}
}

// network lies between the browser and a node, and can spoil one request at a time.
type network struct {
	t     *testing.T
	inner http.Handler

	mu           sync.Mutex
	method, path string
	spoil        http.HandlerFunc
}

// overNetwork puts a network in front of a node, for the browsers that are started afterwards.
func overNetwork(t *testing.T, n *nodetest.Node) *network {
	net := &network{t: t, inner: proxyTo(t, n.URL)}
	server := httptest.NewServer(net)
	t.Cleanup(closing(server))
	n.URL = server.URL
	return net
}

func (n *network) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler := n.inner
	n.mu.Lock()
	if n.spoil != nil && r.Method == n.method && strings.HasSuffix(r.URL.Path, n.path) {
		handler, n.spoil = n.spoil, nil
	}
	n.mu.Unlock()
	handler.ServeHTTP(w, r)
}

// next has spoil handle the next request that has a method and a path's end, such as "POST /apply".
func (n *network) next(route string, spoil http.HandlerFunc) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.method, n.path, _ = strings.Cut(route, " ")
	n.spoil = spoil
}

// loseAnswer lets the next such request through, and answers as a proxy that has given up.
func (n *network) loseAnswer(route string) {
	n.next(route, func(w http.ResponseWriter, r *http.Request) {
		n.inner.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusGatewayTimeout)
	})
}

// delay holds the next such request back until release is called.
func (n *network) delay(route string) (release func()) {
	released := make(chan struct{})
	n.next(route, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			n.inner.ServeHTTP(w, r)
		case <-n.t.Context().Done():
		}
	})
	return func() { close(released) }
}

// lapse answers the next such request as if its token had expired.
func (n *network) lapse(route string) {
	n.next(route, func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer expired")
		n.inner.ServeHTTP(w, r)
	})
}
