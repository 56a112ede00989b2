package nacos

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader"
)

// All connections that listen to a data id with one token share one wait, so a change is read once for a whole fleet.
// That wait is for the published content. A connection that has a rollout is told whenever anything moves, and then asks for itself.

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
	// md5 is the hash that it last read, and sight is what gave it.
	md5   string
	sight reader.Sight
	// doubted asks it to read again, since a client has come with another hash, which may be the later one.
	doubted bool
	// interrupt ends the wait that is under way, and stop all of them.
	interrupt, stop context.CancelFunc
}

// subscription is one session's part in a topic.
type subscription struct {
	listened
	session *session
	topic   *topic
	// rollouts are those that its instance has, by the topic's sight.
	rollouts string
	// told is true if the hash is only that of what the client has been told to fetch.
	told bool
}

// rolloutsOf returns the rollouts that a caller has in the topic's data id, as far as the topic knows.
func (t *topic) rolloutsOf(c reader.Caller) string {
	return strings.Join(model.RolloutsIn(t.sight.For(c).Namespaces...), ",")
}

// doubtful returns the data ids that must be read to know whether they have changed. Clients repeat all of theirs every
// few minutes, and this makes that cost the database nothing.
func (a *Adapter) doubtful(c reader.Caller, token string, have []listened) (doubtful []listened) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, l := range have {
		if t := a.topics[topicKey{token, l.id()}]; t == nil || t.md5 == unknown || (t.md5 != l.MD5 && t.rolloutsOf(c) == "") {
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
	sub.rollouts = t.rolloutsOf(c)
	switch {
	case sub.rollouts != "": // it is read for itself
		sub.told = true
	case t.md5 == unknown: // it is reading, and tells whoever differs then
	case t.md5 != sub.MD5:
		t.doubted = true
		t.interrupt()
	case !sub.told:
		a.runs(c, t.sight.FromChosen()[0])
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
	moves := int64(-1)
	l.stirs = func(sight reader.Sight) bool { return sight.Moves() != moves }
	l.saw = func(sight reader.Sight, isCurrent bool) {
		moves = sight.Moves()
		a.noteSight(t, c, sight, isCurrent)
	}
	changed, err := l.await(ctx, longestPoll)
	if changed != nil {
		a.noteChanged(t, changed[0].MD5)
	}
	return err
}

// noteSight tells the instances that have gained or lost a rollout, and keeps the others listed.
func (a *Adapter) noteSight(t *topic, c reader.Caller, sight reader.Sight, isCurrent bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	hasMoved := !slices.Equal(t.sight.Namespaces, sight.Namespaces)
	t.sight, c.Identified = sight, true
	for sub := range t.subscriptions {
		c.Instance = sub.session.caller.Instance
		before := sub.rollouts
		switch sub.rollouts = t.rolloutsOf(c); {
		case hasMoved && before+sub.rollouts != "":
			sub.told = true
			a.tell(sub.session, sub.config)
		case isCurrent && !sub.told && (sub.MD5 == t.md5 || sub.rollouts != ""):
			a.runs(c, sight.For(c).FromChosen()[0])
		}
	}
}

func (a *Adapter) noteChanged(t *topic, md5 string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	t.md5 = md5
	for sub := range t.subscriptions {
		if sub.MD5 != md5 && sub.rollouts == "" {
			sub.MD5, sub.told = md5, true
			a.tell(sub.session, sub.config)
		}
	}
}
