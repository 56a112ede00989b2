package nacos

import (
	"context"
	"crypto/md5"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader/nacos/payload"
)

// session is what one connection listens to.
type session struct {
	host string
	// opened is closed once the client has a stream, on which it is told of changes.
	opened chan struct{}

	mu              sync.Mutex
	hasStream       bool
	token, instance string
	have            map[config]listened
	// interrupt ends the wait that is under way, which is for what the session had before.
	interrupt context.CancelFunc
}

func newSession(host string) *session {
	return &session{host: host, opened: make(chan struct{}), have: map[config]listened{}, interrupt: func() {}}
}

// streamDelay is how long a request waits for the stream that its client has opened just before.
const streamDelay = 2 * time.Second

var errNoStream = model.Refuse(events.CodeUnavailable, "nacos_no_stream",
	"the connection has no stream to tell of changes on; a proxy must pass on whole TCP connections")

// unknown returns those of the data ids that the session does not know a client to have as it says.
func (s *session) unknown(ctx context.Context, have []listened) (news []listened, err error) {
	loop.Sleep(ctx, streamDelay, s.opened)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hasStream {
		return nil, errNoStream
	}
	if len(have) > maxListened {
		return nil, errTooManyListened
	}
	for _, l := range have {
		if err := l.check(); err != nil {
			return nil, err
		}
		if l.MD5 = model.Cut(l.MD5, 2*md5.Size); s.have[l.config] != l {
			news = append(news, l)
		}
	}
	return news, nil
}

// note has the session listen to some data ids, for a caller. Of two that are one, the later counts.
func (s *session) note(token, instance string, have []listened) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if have != nil || token != s.token {
		s.token, s.instance = token, model.Cut(instance, 128)
		s.interrupt()
	}
	for _, l := range have {
		if _, isListened := s.have[l.config]; !isListened && len(s.have) == maxListened {
			return errTooManyListened
		}
		s.have[l.config] = l
	}
	return nil
}

// noteTold records that a client has been told of changes, so that it is not told again.
func (s *session) noteTold(changed []listened) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range changed {
		if known, isListened := s.have[l.config]; isListened && known.MD5 != l.MD5 {
			s.have[l.config] = l
			s.interrupt()
		}
	}
}

func (s *session) forget(have []listened) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range have {
		delete(s.have, l.config)
	}
	s.interrupt()
}

// open returns false if the session has had a stream already.
func (s *session) open() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hasStream {
		return false
	}
	s.hasStream = true
	close(s.opened)
	return true
}

// serveStream tells a client of changes until it goes. Ending the stream makes it connect again, perhaps to another reader.
func (a *Adapter) serveStream(s *session, stream grpc.ServerStream) error {
	if !s.open() {
		return status.Error(codes.AlreadyExists, "a connection has one stream")
	}
	ctx, stop := context.WithCancel(stream.Context())
	defer stop()
	go func() {
		defer stop()
		for stream.RecvMsg(new(payload.Payload)) == nil { // its greeting and its acknowledgements say nothing that is needed
			continue
		}
	}()
	for sent := 0; ctx.Err() == nil && a.api.Stopping.Err() == nil; {
		changed, err := a.nextChanges(ctx, s)
		if err != nil {
			return status.Error(codes.Unavailable, err.Error())
		}
		s.noteTold(changed)
		for _, l := range changed {
			sent++
			notice := fields{"requestId": strconv.Itoa(sent), "dataId": l.DataID, "group": l.Group, "tenant": l.Tenant}
			if err := stream.SendMsg(payload.Of("ConfigChangeNotifyRequest", notice)); err != nil {
				return err
			}
		}
	}
	return nil
}

// nextChanges waits for a while. It fails only if the client is no longer to be served here.
func (a *Adapter) nextChanges(ctx context.Context, s *session) ([]listened, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.mu.Lock()
	s.interrupt = cancel
	token, instance, have := s.token, s.instance, slices.Collect(maps.Values(s.have))
	s.mu.Unlock()
	c, err := a.callerOf(token, instance)
	if have != nil && err != nil {
		return nil, err
	}
	l, _ := a.listen(c, have) // the request that named them was refused
	if l.have == nil {
		loop.Sleep(ctx, longestPoll, nil)
		return nil, nil
	}
	changed, err := l.await(ctx, longestPoll)
	if refusal, ok := errors.AsType[*model.Refusal](err); ok && refusal.Code == events.CodeTooMany {
		loop.Sleep(ctx, refusalPause, nil)
		return nil, refusal
	}
	if err != nil && !errors.Is(err, auth.ErrOutdated) {
		loop.Sleep(ctx, outagePause, nil)
	}
	return changed, nil
}
