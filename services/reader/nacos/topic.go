package nacos

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader"
)

// All connections that listen to a data id with one token share one wait, so a change is read once for a whole fleet.

type topicKey struct {
	token string
	id    layers.DataID
}

// unknown is no hash, so any content differs from it.
const unknown = "?"

// topic is such a wait. The Adapter's lock guards it.
type topic struct {
	topicKey
	subscriptions map[*subscription]struct{}
	// md5 is the hash that it last read, and from is the namespace that gave it.
	md5  string
	from model.Namespace
	// doubted asks it to read again, since a client has come with another hash, which may be the later one.
	doubted bool
	// interrupt ends the wait that is under way, and stop all of them.
	interrupt, stop context.CancelFunc
}

// subscription is one session's part in a topic.
type subscription struct {
	listened
	session  *session
	topic    *topic
	instance string
	// told is true if the hash is only that of what the client has been told to fetch.
	told bool
}

// doubtful returns the data ids that must be read to know whether they have changed. Clients repeat all of theirs every
// few minutes, and this makes that cost the database nothing.
func (a *Adapter) doubtful(token string, have []listened) (doubtful []listened) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, l := range have {
		if t := a.topics[topicKey{token, l.id()}]; t == nil || t.md5 == unknown || t.md5 != l.MD5 {
			doubtful = append(doubtful, l)
		}
	}
	return doubtful
}

// join adds a subscription, in place of any that its session has to that data id. The lock must be held.
func (a *Adapter) join(sub *subscription, c reader.Caller, token string) error {
	key := topicKey{token, sub.id()}
	t := a.topics[key]
	if t == nil {
		leave, err := a.reader.HoldPlace(c.Principal)
		if err != nil {
			return err
		}
		ctx, stop := context.WithCancel(a.api.Stopping)
		t = &topic{topicKey: key, subscriptions: map[*subscription]struct{}{}, md5: unknown, interrupt: func() {}, stop: stop}
		a.topics[key] = t
		go func() { defer leave(); a.follow(ctx, t, sub.config) }()
	}
	sub.topic, t.subscriptions[sub] = t, struct{}{}
	if earlier := sub.session.subscriptions[sub.config]; earlier != nil {
		a.drop(earlier)
	}
	sub.session.subscriptions[sub.config] = sub
	switch {
	case t.md5 == unknown: // it is reading, and tells whoever differs then
	case t.md5 != sub.MD5:
		t.doubted = true
		t.interrupt()
	case !sub.told:
		a.runs(c, t.from)
	}
	return nil
}

// drop ends a subscription, and its topic with the last one. The lock must be held.
func (a *Adapter) drop(sub *subscription) {
	delete(sub.session.subscriptions, sub.config)
	if delete(sub.topic.subscriptions, sub); len(sub.topic.subscriptions) == 0 {
		sub.topic.stop()
		delete(a.topics, sub.topic.topicKey)
	}
}

// follow tells a topic's sessions of each change, until ctx ends.
func (a *Adapter) follow(ctx context.Context, t *topic, asked config) {
	for ctx.Err() == nil {
		round, interrupt := context.WithCancel(ctx)
		a.mu.Lock()
		if t.doubted {
			t.md5, t.doubted = unknown, false
		}
		t.interrupt = interrupt
		have := listened{config: asked, MD5: t.md5}
		a.mu.Unlock()
		// Its clients hear of a refusal when they next repeat their data ids.
		if err := loop.Catching(func() error { return a.followOnce(round, t, have) })(); err != nil && !errors.Is(err, auth.ErrOutdated) {
			loop.Sleep(round, outagePause, nil)
		}
		interrupt()
	}
}

func (a *Adapter) followOnce(ctx context.Context, t *topic, have listened) error {
	c, err := a.callerOf(t.token, "")
	if err != nil {
		return err
	}
	c.HasPlace = true
	l, err := a.listen(c, []listened{have})
	if err != nil {
		return err
	}
	l.isCurrent = func(ns model.Namespace) { a.noteCurrent(t, c, ns) }
	changed, err := l.await(ctx, longestPoll)
	if changed != nil {
		a.noteChanged(t, changed[0])
	}
	return err
}

// noteCurrent keeps a topic's instances listed.
func (a *Adapter) noteCurrent(t *topic, c reader.Caller, ns model.Namespace) {
	a.mu.Lock()
	defer a.mu.Unlock()
	t.from = ns
	for sub := range t.subscriptions {
		if c.Instance = sub.instance; !sub.told && sub.MD5 == t.md5 {
			a.runs(c, ns)
		}
	}
}

func (a *Adapter) noteChanged(t *topic, now listened) {
	a.mu.Lock()
	defer a.mu.Unlock()
	t.md5, t.from = now.MD5, now.from
	for sub := range t.subscriptions {
		if sub.MD5 != now.MD5 {
			sub.MD5, sub.told = now.MD5, true
			a.tell(sub.session, sub.config)
		}
	}
}
