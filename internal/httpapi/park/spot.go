package park

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// ErrParked means that a request has been parked. Its handler must end without a word, as by http.ErrAbortHandler.
var ErrParked = errors.New("the request has been parked")

// Spot is one request's way into its server's lot.
type Spot struct {
	// Began is when the request first came.
	Began time.Time

	result any
	w      http.ResponseWriter
	r      *http.Request
}

// SpotOf returns the spot of a request that is being handled.
func SpotOf(w http.ResponseWriter, r *http.Request) *Spot {
	if again, ok := w.(*response); ok {
		return &Spot{Began: again.began, result: again.result, w: w, r: r}
	}
	return &Spot{Began: time.Now(), w: w, r: r}
}

// Parked reports whether Park has succeeded.
func (s *Spot) Parked() bool { return s.r == nil }

// Result is what the request's latest wait came to, or nil if it has not been parked.
func (s *Spot) Result() any { return s.result }

// Park runs wait apart from the request, which is then handled again from its start, and returns ErrParked. wait's context ends
// if the caller hangs up. Park does nothing, and returns nil, if the request cannot be parked, as one that has a body cannot.
func (s *Spot) Park(wait func(context.Context) any) error {
	if again, ok := s.w.(*response); ok {
		again.wait = wait
	} else if !s.leaveServer(wait) {
		return nil
	}
	s.w, s.r = nil, nil // the wait may keep the spot, and must not keep their buffers
	return ErrParked
}

func (s *Spot) leaveServer(wait func(context.Context) any) bool {
	lot, _ := s.r.Context().Value(lotKey{}).(*Lot)
	if lot == nil || s.r.Method != http.MethodGet || s.r.ContentLength != 0 || !lot.admit() {
		return false
	}
	conn, err := hijack(s.w)
	if err != nil {
		lot.parked.Done()
		return false
	}
	go lot.hold(&parked{conn: conn, request: s.r.WithContext(context.Background()), began: s.Began, wait: wait})
	return true
}
