// Package park makes long polls cheap. A request that waits in its handler holds net/http's buffers and two deep stacks,
// which is about 40 KB. One that is parked holds only its connection and its headers. When its wait is over it is handled
// again, and its handler finds what the wait came to. Then the server gets the connection back.
package park

import (
	"context"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"
)

// A change wakes a whole fleet at once, and it would then cost as much as if it had never been parked. So connections take
// turns: first at being answered, and then at having their next requests read. A turn runs out, so that slow ones hold up no others.
const (
	turns       = 512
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

// hold keeps a parked request's connection until the request has been answered, and the next has begun to come.
func (l *Lot) hold(p *parked) {
	c := p.conn
	defer context.AfterFunc(l.open, func() { _ = c.Close() })()
	ctx, more := c.listen()
	reusable := l.waitAndAnswer(ctx, p)
	l.parked.Done()
	if idle := l.server.IdleTimeout; reusable && idle > 0 {
		reusable = c.SetReadDeadline(time.Now().Add(idle)) == nil
	}
	if !reusable || !<-more || c.SetDeadline(time.Time{}) != nil {
		_ = c.Close()
		return
	}
	c.endTurn = l.takeTurn()
	select {
	case l.returning <- c.forServer():
	case <-l.open.Done():
		_ = c.Close()
	}
}

func (l *Lot) waitAndAnswer(ctx context.Context, p *parked) (reusable bool) {
	for p.wait != nil {
		p.result, p.wait = p.wait(ctx), nil
		if ctx.Err() != nil {
			return false
		}
		// It is answered on another stack, so that this one stays small.
		endTurn, answered := l.takeTurn(), make(chan bool)
		go func() {
			growStack()
			answered <- p.answer(ctx, l.server)
		}()
		reusable = <-answered
		endTurn()
	}
	return reusable
}

// takeTurn waits for one. end may be called any number of times.
func (l *Lot) takeTurn() (end func()) {
	l.turns <- struct{}{}
	leave := func() { <-l.turns }
	runningOut := time.AfterFunc(longestTurn, leave)
	return func() {
		if runningOut.Stop() {
			leave()
		}
	}
}

// growStack makes room for a handler while there is nothing to move. Growing it step by step is a fifth of an answer's cost.
//
//go:noinline
func growStack() {
	var room [10 << 10]byte
	runtime.KeepAlive(&room)
}
