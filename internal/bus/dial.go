package bus

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/segmentio/kafka-go/sasl"
)

// A connector opens connections that are ready for requests. It does TLS and SASL itself, because a
// session must sit above TLS, and kafka-go would put its own TLS on top.
type connector struct {
	tls       *tls.Config    // nil for none
	mechanism sasl.Mechanism // nil for none
}

// timeout is how long opening a connection may take.
func (c connector) timeout() time.Duration {
	if c.mechanism != nil {
		return requestTimeout
	}
	return dialTimeout
}

// dialWhile dials connections that are closed when life ends. Cancelling a kafka-go call does not
// interrupt its read, so this is how a shutdown avoids waiting for a long poll or a silent broker.
func (c connector) dialWhile(life context.Context) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if err := life.Err(); err != nil {
			return nil, err
		}
		raw, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		conn := &boundedConn{Conn: raw, forget: context.AfterFunc(life, func() { raw.Close() })}
		ready, err := c.secure(ctx, conn, address)
		if err != nil {
			return nil, errors.Join(err, conn.Close())
		}
		return ready, nil
	}
}

func (c connector) secure(ctx context.Context, conn net.Conn, address string) (net.Conn, error) {
	deadline, _ := ctx.Deadline()
	if err := conn.SetDeadline(deadline); err != nil {
		return nil, err
	}
	if c.tls != nil {
		config := c.tls.Clone()
		config.ServerName, _, _ = net.SplitHostPort(address)
		conn = tls.Client(conn, config)
	}
	if c.mechanism == nil {
		return conn, nil
	}
	return startSession(ctx, conn, c.mechanism)
}

// boundedConn never waits without a deadline, so that a connection that goes silent cannot hang for good.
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
