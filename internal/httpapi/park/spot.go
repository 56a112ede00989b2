package park

import (
	"context"
	"errors"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"
)

// ErrParked means that a request has been parked. Its handler must end without a word, as by http.ErrAbortHandler.
var ErrParked = errors.New("the request has been parked")

// Spot is one request's way into its server's lot. A nil one has none.
type Spot struct {
	// Began is when the request first came.
	Began time.Time
	// Result is what the request's latest wait came to, or nil if it has not been parked.
	Result any

	place
	w http.ResponseWriter
	r *http.Request
}

// SpotOf returns the spot of a request that has just come.
func SpotOf(w http.ResponseWriter, r *http.Request) *Spot {
	s := &Spot{Began: time.Now(), w: w, r: r}
	s.place, _ = r.Context().Value(placeKey{}).(place)
	if back := s.returned; back != nil && back.result != nil {
		s.Began, s.Result = back.began, back.result
	}
	return s
}

// Parked reports whether Park has succeeded.
func (s *Spot) Parked() bool { return s.r == nil }

// Park runs wait apart from the request, which is then handled again from its start. wait's context ends if the caller hangs up,
// and its result must not be nil. Park returns false, and does nothing, if the request cannot be parked.
func (s *Spot) Park(wait func(context.Context) any) bool {
	if s == nil || s.lot == nil || !repeatable(s.r) {
		return false
	}
	request, err := httputil.DumpRequest(s.r, false)
	if err != nil || !s.lot.admit() {
		return false
	}
	conn, buffered, err := http.NewResponseController(s.w).Hijack()
	if err != nil {
		s.lot.parked.Done()
		return false
	}
	next, _ := buffered.Peek(buffered.Reader.Buffered()) // they are there
	c := &returned{Conn: conn, unread: append(request, next...), began: s.Began, answered: make(chan struct{})}
	if before := s.returned; before != nil {
		c.Conn, c.unread = before.Conn, append(c.unread, before.unread...)
		before.finish()
	}
	go s.lot.hold(c, wait)
	s.w, s.r = nil, nil // the wait may keep the spot, and must not keep their buffers
	return true
}

// repeatable is true of a request that changes nothing, and that httputil.DumpRequest writes whole.
func repeatable(r *http.Request) bool {
	return r.Method == http.MethodGet && r.ContentLength == 0 && strings.HasPrefix(r.RequestURI, "/")
}
