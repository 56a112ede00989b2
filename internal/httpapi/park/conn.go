package park

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"os"
	"slices"
	"time"
)

// conn is a connection that has been taken from the server, with what has come of its next request.
type conn struct {
	net.Conn
	unread []byte
}

// secure lets the server give a request its TLS state.
type secure struct{ *conn }

func (c secure) ConnectionState() tls.ConnectionState { return c.Conn.(*tls.Conn).ConnectionState() }

func hijack(w http.ResponseWriter) (*conn, error) {
	taken, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	var c *conn
	switch before := taken.(type) {
	case *conn:
		c = before
	case secure:
		c = before.conn
	default:
		c = &conn{Conn: taken}
	}
	next, _ := buffered.Peek(buffered.Reader.Buffered()) // they are there
	c.unread = slices.Concat(next, c.unread)
	return c, nil
}

func (c *conn) forServer() net.Conn {
	if _, isTLS := c.Conn.(*tls.Conn); isTLS {
		return secure{c}
	}
	return c
}

func (c *conn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// untilHangUp returns a context that ends if the caller hangs up. The connection must not be read until stop has returned.
func (c *conn) untilHangUp() (_ context.Context, stop func() (hungUp bool)) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		var first [1]byte
		n, err := c.Conn.Read(first[:])
		c.unread = append(c.unread, first[:n]...)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			cancel()
		}
	}()
	return ctx, func() bool {
		defer cancel()
		// These fail only on a connection that is closed, which ends the read too.
		_ = c.SetReadDeadline(time.Unix(1, 0))
		<-ended
		_ = c.SetDeadline(time.Time{})
		return ctx.Err() != nil
	}
}
