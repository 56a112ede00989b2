package park

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"slices"
)

// conn is a connection that has been taken from the server, with what has come of its next request.
type conn struct {
	net.Conn
	unread []byte
	// endTurn is called once the server has answered or parked a request.
	endTurn func()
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
		c = &conn{Conn: taken, endTurn: func() {}}
	}
	c.endTurn()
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
	growStack()
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *conn) Write(p []byte) (int, error) {
	c.endTurn()
	return c.Conn.Write(p)
}

// listen waits for the start of the next request. Its context ends if the caller hangs up first.
// The connection must not be read until more has said which it was.
func (c *conn) listen() (_ context.Context, more <-chan bool) {
	came := make(chan bool, 1)
	if len(c.unread) > 0 {
		came <- true
		return context.Background(), came
	}
	ctx, hangUp := context.WithCancel(context.Background())
	go func() {
		c.unread = make([]byte, 1)
		_, err := io.ReadFull(c.Conn, c.unread)
		if err != nil {
			hangUp()
		}
		came <- err == nil
	}()
	return ctx, came
}
