package park

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// returned is the connection of a parked request. The server reads that request from it again, and then any later ones.
type returned struct {
	net.Conn
	unread []byte
	began  time.Time
	// result lasts until the answer begins, so that no later request takes it for its own.
	result   any
	answered chan struct{}
	once     sync.Once
}

// secure gives a request its TLS state.
type secure struct{ *returned }

func (c secure) ConnectionState() tls.ConnectionState { return c.Conn.(*tls.Conn).ConnectionState() }

func (c *returned) forServer() net.Conn {
	if _, isTLS := c.Conn.(*tls.Conn); isTLS {
		return secure{c}
	}
	return c
}

func (c *returned) self() *returned { return c }

func (c *returned) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *returned) Write(p []byte) (int, error) {
	c.result = nil
	c.finish()
	return c.Conn.Write(p)
}

func (c *returned) Close() error {
	c.finish()
	return c.Conn.Close()
}

func (c *returned) finish() { c.once.Do(func() { close(c.answered) }) }

// untilHangUp returns a context that ends if the caller hangs up. The connection must not be used until stop has returned.
func (c *returned) untilHangUp() (_ context.Context, stop func() (hungUp bool)) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		var first [1]byte
		n, err := c.Conn.Read(first[:])
		c.unread = append(c.unread, first[:n]...) // it is the start of the next request
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			cancel()
		}
	}()
	return ctx, func() bool {
		defer cancel()
		// These fail only on a connection that is closed, which ends the read too.
		_ = c.SetReadDeadline(time.Unix(1, 0))
		<-ended
		_ = c.SetReadDeadline(time.Time{})
		return ctx.Err() != nil
	}
}
