package nacos

import (
	"cmp"
	"context"
	"crypto/md5"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/nacos/payload"
)

// session is a connection's stream, on which it is told of changes. The Adapter's lock guards it.
type session struct {
	stream        grpc.ServerStream
	subscriptions map[config]*subscription
	// caller is known, and a place is taken that leave gives back, when it first listens.
	caller reader.Caller
	leave  func()
	// unsent are the changes that a goroutine is sending, while it is not nil.
	unsent map[config]bool
}

// serveStream lasts until the client goes.
func (a *Adapter) serveStream(conn connection, stream grpc.ServerStream) error {
	s := &session{stream: stream, subscriptions: map[config]*subscription{}}
	if !a.open(conn, s) {
		return status.Error(codes.AlreadyExists, "a connection has one stream")
	}
	defer a.end(conn, s)
	for stream.RecvMsg(new(payload.Payload)) == nil { // its greeting and its acknowledgements say nothing that is needed
		continue
	}
	return nil
}

func (a *Adapter) open(conn connection, s *session) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sessions[conn] = cmp.Or(a.sessions[conn], s)
	return a.sessions[conn] == s
}

func (a *Adapter) isOpen(conn connection) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sessions[conn] != nil
}

func (a *Adapter) end(conn connection, s *session) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.sessions, conn)
	for _, sub := range s.subscriptions {
		a.drop(sub)
	}
	if s.leave != nil {
		s.leave()
		a.reader.Left(s.caller)
	}
}

// streamDelay is how long a request waits for the stream that its client has opened just before.
const streamDelay = 2 * time.Second

var errNoStream = model.Refuse(events.CodeUnavailable, "nacos_no_stream",
	"the connection has no stream to tell of changes on; a proxy must pass on whole TCP connections")

// subscribe has a session listen to some data ids, and returns those that have changed already.
func (a *Adapter) subscribe(
	ctx context.Context, conn connection, c reader.Caller, token string, have []listened,
) (changed []listened, err error) {
	if len(have) > maxListened {
		return nil, errTooManyListened
	}
	for i := range have {
		if err := have[i].check(); err != nil {
			return nil, err
		}
		have[i].MD5 = model.Cut(have[i].MD5, 2*md5.Size)
	}
	for began := time.Now(); !a.isOpen(conn) && time.Since(began) < streamDelay; {
		time.Sleep(20 * time.Millisecond)
	}
	if changed, err = a.changedNow(ctx, c, a.doubtful(c, token, have)); err != nil {
		return nil, err
	}
	inRollouts, err := a.record(conn, c, token, have, changed)
	if err != nil || inRollouts == nil {
		return changed, err
	}
	// These are read once they have joined their topics, so that no step can fall in between.
	var own []listened
	for _, sub := range inRollouts {
		own = append(own, sub.listened)
	}
	more, err := a.changedNow(ctx, c, own)
	if err == nil {
		a.confirm(inRollouts, more)
	}
	return append(changed, more...), err
}

func (a *Adapter) changedNow(ctx context.Context, c reader.Caller, have []listened) ([]listened, error) {
	if have == nil {
		return nil, nil
	}
	defer a.takeTurn(ctx)()
	l, err := a.listen(c, have)
	if err != nil {
		return nil, err
	}
	return l.await(ctx, 0)
}

// confirm notes that the clients of some subscriptions have what they should, apart from the changed ones.
func (a *Adapter) confirm(subs []*subscription, changed []listened) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, sub := range subs {
		sub.told = indexOf(changed, sub.config) >= 0
	}
}

func indexOf(all []listened, c config) int {
	return slices.IndexFunc(all, func(l listened) bool { return l.config == c })
}

// record joins a session to the topics of some data ids. It returns the subscriptions that have a rollout and have not just changed.
func (a *Adapter) record(conn connection, c reader.Caller, token string, have, changed []listened) (inRollouts []*subscription, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.sessions[conn]
	if s == nil {
		return nil, errNoStream
	}
	if s.leave == nil {
		if s.leave, err = a.reader.HoldPlace(c.Principal); err != nil {
			return nil, err
		}
	}
	s.caller = c
	s.caller.Instance = strings.Clone(model.InstanceName(c.Instance))
	for _, l := range have {
		sub, at := &subscription{session: s, listened: l}, indexOf(changed, l.config)
		if at >= 0 {
			sub.MD5, sub.told = changed[at].MD5, true
		}
		if s.subscriptions[l.config] == nil && len(s.subscriptions) == maxListened {
			return nil, errTooManyListened
		}
		if err := a.join(sub, c, token); err != nil {
			return nil, err
		}
		if sub.rollouts != "" && at < 0 {
			inRollouts = append(inRollouts, sub)
		}
	}
	return inRollouts, nil
}

func (a *Adapter) unsubscribe(conn connection, have []listened) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, l := range have {
		if s := a.sessions[conn]; s != nil && s.subscriptions[l.config] != nil {
			a.drop(s.subscriptions[l.config])
		}
	}
}

// tell queues a notice, so that a client which does not read holds up no other. The lock must be held.
func (a *Adapter) tell(s *session, changed config) {
	if s.unsent == nil {
		s.unsent = map[config]bool{}
		go a.send(s)
	}
	s.unsent[changed] = true
}

func (a *Adapter) send(s *session) {
	for changed := a.takeUnsent(s); changed != nil; changed = a.takeUnsent(s) {
		for _, c := range changed {
			_ = s.stream.SendMsg(payload.Of("ConfigChangeNotifyRequest", c).Encode()) // the stream ends with it
		}
	}
}

func (a *Adapter) takeUnsent(s *session) []config {
	a.mu.Lock()
	defer a.mu.Unlock()
	changed := slices.Collect(maps.Keys(s.unsent))
	if clear(s.unsent); changed == nil {
		s.unsent = nil
	}
	return changed
}
