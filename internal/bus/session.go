package bus

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
	"github.com/segmentio/kafka-go/protocol/saslauthenticate"
	"github.com/segmentio/kafka-go/protocol/saslhandshake"
	"github.com/segmentio/kafka-go/sasl"
)

// A session is a connection that logs in with SASL, and logs in again before the broker's
// connections.max.reauth.ms runs out (KIP-368). kafka-go logs in only once, so the broker would
// hang up on it, and each time that happened to a heartbeat the whole group would rebalance.
//
// kafka-go never writes to a connection from two goroutines at once, and reads only while it is owed a response.
type session struct {
	net.Conn
	mechanism sasl.Mechanism
	logins    *protocol.Conn // the same connection, for this type's own requests
	renewAt   time.Time      // zero if the session never expires

	mu                  sync.Mutex
	requests, responses frameCounter
}

func startSession(ctx context.Context, conn net.Conn, mechanism sasl.Mechanism) (*session, error) {
	s := &session{Conn: conn, mechanism: mechanism, logins: protocol.NewConn(conn, clientID)}
	response, err := s.logins.RoundTrip(&apiversions.Request{})
	if err != nil {
		return nil, err
	}
	versions := map[protocol.ApiKey]int16{}
	for _, api := range response.(*apiversions.Response).ApiKeys {
		key := protocol.ApiKey(api.ApiKey)
		versions[key] = key.SelectVersion(api.MinVersion, api.MaxVersion)
	}
	s.logins.SetVersions(versions)
	return s, s.logIn(ctx)
}

func (s *session) logIn(ctx context.Context) error {
	began := time.Now()
	response, err := s.logins.RoundTrip(&saslhandshake.Request{Mechanism: s.mechanism.Name()})
	if err != nil {
		return err
	}
	if code := response.(*saslhandshake.Response).ErrorCode; code != 0 {
		return kafka.Error(code)
	}
	exchange, proof, err := s.mechanism.Start(ctx)
	for done := false; !done && err == nil; {
		var answer *saslauthenticate.Response
		answer, err = s.authenticate(proof)
		if err != nil {
			break
		}
		s.renewAt = time.Time{}
		if lifetime := time.Duration(answer.SessionLifetimeMs) * time.Millisecond; lifetime > 0 {
			s.renewAt = began.Add(lifetime / 4 * 3)
		}
		done, proof, err = exchange.Next(ctx, answer.AuthBytes)
	}
	return err
}

func (s *session) authenticate(proof []byte) (*saslauthenticate.Response, error) {
	response, err := s.logins.RoundTrip(&saslauthenticate.Request{AuthBytes: proof})
	if errors.Is(err, io.EOF) { // how some brokers refuse a login
		return nil, kafka.SASLAuthenticationFailed
	} else if err != nil {
		return nil, err
	}
	answer := response.(*saslauthenticate.Response)
	if answer.ErrorCode != 0 {
		return nil, kafka.Error(answer.ErrorCode)
	}
	return answer, nil
}

// Write logs in again first, if that is due and no other exchange is under way. A broker allows it even after the expiry.
func (s *session) Write(p []byte) (int, error) {
	if !s.renewAt.IsZero() && time.Now().After(s.renewAt) && s.idle() {
		// The deadline for reading may still be that of the last response.
		if err := s.SetReadDeadline(time.Now().Add(requestTimeout)); err != nil {
			return 0, err
		}
		if err := s.logIn(context.Background()); err != nil {
			return 0, errors.Join(fmt.Errorf("renew the SASL session: %w", err), s.Close())
		}
	}
	s.count(&s.requests, p)
	return s.Conn.Write(p)
}

func (s *session) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	s.count(&s.responses, p[:n])
	return n, err
}

func (s *session) count(frames *frameCounter, p []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	frames.add(p)
}

func (s *session) idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.requests.size) == 0 && s.requests.whole == s.responses.whole
}

// A frameCounter counts the frames in a stream. Each is a size of four bytes, and then so many bytes.
type frameCounter struct {
	whole int
	size  []byte // as much of the current frame's size as has passed; empty between frames
	body  int    // how much of its body has
}

func (f *frameCounter) add(p []byte) {
	for len(p) > 0 {
		n := min(4-len(f.size), len(p))
		f.size, p = append(f.size, p[:n]...), p[n:]
		if len(f.size) < 4 {
			return
		}
		left := int(binary.BigEndian.Uint32(f.size)) - f.body
		if len(p) < left {
			f.body += len(p)
			return
		}
		p = p[left:]
		*f = frameCounter{whole: f.whole + 1, size: f.size[:0]}
	}
}
