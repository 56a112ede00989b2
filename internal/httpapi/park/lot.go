// Package park makes long polls cheap. A request that waits in its handler holds net/http's buffers and two deep stacks,
// which is about 40 KB. One that is parked holds only its connection and its headers. When its wait is over it is handled
// again, and its handler finds what the wait came to. Then the server gets the connection back.
package park

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

// A change wakes a whole fleet at once, and it would then cost as much as if it had never been parked. So requests take
// turns at being answered. A turn also runs out, so that slow answers hold up no others.
const (
	turns       = 256
	longestTurn = 250 * time.Millisecond
)

// Lot holds a server's parked requests. It is the listener by which their connections come back.
type Lot struct {
	server    *http.Server
	turns     chan struct{}
	returning chan net.Conn
	// open ends when the server stops listening.
	open  context.Context
	close context.CancelFunc

	mu     sync.Mutex
	parked sync.WaitGroup
	// draining is true once no more requests are taken.
	draining bool
}

type lotKey struct{}

// Open gives a lot to a server that has not started, and that must then serve it too.
func Open(server *http.Server) *Lot {
	l := &Lot{server: server, turns: make(chan struct{}, turns), returning: make(chan net.Conn)}
	l.open, l.close = context.WithCancel(context.Background())
	server.BaseContext = func(net.Listener) context.Context { return context.WithValue(context.Background(), lotKey{}, l) }
	return l
}

// Accept implements net.Listener.
func (l *Lot) Accept() (net.Conn, error) {
	select {
	case c := <-l.returning:
		return c, nil
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

// Close implements net.Listener. It cuts off any request that is still parked.
func (l *Lot) Close() error {
	l.close()
	return nil
}

// Addr implements net.Listener. A lot has no address of its own.
func (*Lot) Addr() net.Addr { return &net.TCPAddr{} }

// Drain takes no more requests, and waits until the parked ones have been answered. Their waits must have been told to end.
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

// hold sees a parked request through its waits and its answer.
func (l *Lot) hold(p *parked) {
	defer l.parked.Done()
	defer context.AfterFunc(l.open, func() { _ = p.conn.Close() })()
	ctx, stopListening := p.conn.untilHangUp()
	reusable := false
	for p.wait != nil {
		p.result, p.wait = p.wait(ctx), nil
		if ctx.Err() == nil {
			l.inTurn(func() { reusable = p.answer(ctx, l.server) })
		}
	}
	// Its next request is read only after the answers to all that woke with it.
	l.turns <- struct{}{}
	<-l.turns
	if hungUp := stopListening(); reusable && !hungUp {
		select {
		case l.returning <- p.conn.forServer():
			return
		case <-l.open.Done():
		}
	}
	_ = p.conn.Close()
}

// inTurn runs work on a stack of its own, so that the caller's stays small.
func (l *Lot) inTurn(work func()) {
	l.turns <- struct{}{}
	done := make(chan struct{})
	go func() { defer close(done); work() }()
	select {
	case <-done:
	case <-time.After(longestTurn):
	}
	<-l.turns
	<-done
}
