package bus

import (
	"context"
	"net"
	"time"
)

// dialWhile dials connections that are closed when life ends. Cancelling a kafka-go call does not
// interrupt its read, so this is how a shutdown avoids waiting for a long poll or a silent broker.
func dialWhile(life context.Context) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if err := life.Err(); err != nil {
			return nil, err
		}
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &boundedConn{Conn: conn, forget: context.AfterFunc(life, func() { conn.Close() })}, nil
	}
}

// boundedConn never waits without a deadline. kafka-go sets none for the SASL exchange, where a connection
// that went silent would hang for good. Its other requests each set their own.
type boundedConn struct {
	net.Conn
	forget func() bool
}

func (c *boundedConn) SetDeadline(t time.Time) error      { return c.Conn.SetDeadline(bounded(t)) }
func (c *boundedConn) SetReadDeadline(t time.Time) error  { return c.Conn.SetReadDeadline(bounded(t)) }
func (c *boundedConn) SetWriteDeadline(t time.Time) error { return c.Conn.SetWriteDeadline(bounded(t)) }

func (c *boundedConn) Close() error {
	c.forget()
	return c.Conn.Close()
}

func bounded(deadline time.Time) time.Time {
	if deadline.IsZero() {
		return time.Now().Add(requestTimeout)
	}
	return deadline
}
