// Package park makes long polls cheap. A request that waits in its handler holds net/http's buffers and two deep stacks,
// which is about 40 KB. One that is parked holds only its connection and its own bytes. When its wait is over, the server
// is given the connection again, reads the same request, and its handler finds what the wait came to.
package park

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

// A change wakes a whole fleet at once, and it would then cost as much as if it had never been parked. So requests take turns
// until their answers begin. A turn also runs out, so that one slow answer holds up no other.
const (
	turns       = 256
	longestTurn = 250 * time.Millisecond
)

// Lot holds a server's parked requests. It is the listener by which they come back.
type Lot struct {
	returning chan net.Conn
	turns     chan struct{}
	closed    chan struct{}
	close     func()

	mu     sync.Mutex
	parked sync.WaitGroup
	// draining is true once no more requests are taken.
	draining bool
}

// Open gives a server that has not started a lot. It closes with the server.
func Open(server *http.Server) *Lot {
	l := &Lot{returning: make(chan net.Conn, turns), turns: make(chan struct{}, turns), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		back, _ := c.(interface{ self() *returned })
		if back == nil {
			return context.WithValue(ctx, placeKey{}, place{lot: l})
		}
		return context.WithValue(ctx, placeKey{}, place{l, back.self()})
	}
	return l
}

// place is in the context of every connection.
type (
	place struct {
		lot *Lot
		// returned is nil if the connection has never been parked.
		returned *returned
	}
	placeKey struct{}
)

// Accept implements net.Listener.
func (l *Lot) Accept() (net.Conn, error) {
	select {
	case c := <-l.returning:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close implements net.Listener.
func (l *Lot) Close() error {
	l.close()
	return nil
}

// Addr implements net.Listener. A lot has no address of its own.
func (*Lot) Addr() net.Addr { return &net.TCPAddr{} }

// Drain takes no more requests, and waits until the answers to the parked ones have begun. Their waits must have been told to end.
// Call it before the server's Shutdown, which does not know of them.
func (l *Lot) Drain(ctx context.Context) {
	l.mu.Lock()
	l.draining = true
	l.mu.Unlock()
	drained := make(chan struct{})
	go func() { l.parked.Wait(); close(drained) }()
	select {
	case <-drained:
	case <-ctx.Done():
	}
}

func (l *Lot) admit() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.draining {
		l.parked.Add(1)
	}
	return !l.draining
}

// hold runs a parked request's wait, and gives its connection back unless the caller has hung up.
func (l *Lot) hold(c *returned, wait func(context.Context) any) {
	defer l.parked.Done()
	ctx, stopListening := c.untilHangUp()
	c.result = wait(ctx)
	if hungUp := stopListening(); hungUp {
		_ = c.Close()
		return
	}
	l.turns <- struct{}{}
	endTurn := sync.OnceFunc(func() { <-l.turns })
	defer endTurn()
	defer time.AfterFunc(longestTurn, endTurn).Stop()
	select {
	case l.returning <- c.forServer():
	case <-l.closed:
	}
	select {
	case <-c.answered:
	case <-l.closed:
		_ = c.Conn.Close()
	}
}
