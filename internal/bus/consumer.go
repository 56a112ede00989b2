package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/sluice/sluice/internal/secret"
)

// maxPanics tells a bug that this message always meets from one that chance brought about.
const maxPanics = 3

// maxRun bounds the messages of one HandleRun.
const maxRun = 200

type undecodable struct{ error }

func (u undecodable) Unwrap() error { return u.error }

// Undecodable marks a handler's error as one that no retry can cure, which makes the message a dead letter.
// The text is logged and stored as the reason, so it must not quote the payload. Undecodable(nil) is nil.
func Undecodable(err error) error {
	if err == nil {
		return nil
	}
	return undecodable{err}
}

// Consumer hands a topic's messages to Handle, one at a time per partition and partitions side by side.
type Consumer struct {
	Bus          Bus
	Topic, Group string
	Log          *slog.Logger
	// Keys seal the dead letters.
	Keys *secret.Keys

	// Handle returns nil to be done with a message. After an Undecodable error, or maxPanics panics in a row, the
	// message goes to DeadLetters; after any other error it comes again, for as long as it takes. The context
	// ends at shutdown and when the partition is about to move. Handle neither acks nor changes the payload.
	Handle func(context.Context, *message.Message) error

	// HandleRun, unless it is nil, is tried first. It gets the message and perhaps some that wait behind it, and
	// returns how many of them, from the first, it is done with. If that is none, or it panics, Handle gets the first.
	HandleRun func(context.Context, []*message.Message) int
}

// Run consumes until ctx ends, and returns nil once the handlers have returned.
func (c Consumer) Run(ctx context.Context) error {
	c.Log = cmp.Or(c.Log, slog.Default()).With("topic", c.Topic)
	subscriber := c.Bus.Subscriber(c.Group)
	defer subscriber.Close()

	messages, err := subscriber.Subscribe(ctx, c.Topic)
	if err == nil {
		var handlers sync.WaitGroup
		for msg := range messages {
			handlers.Go(func() { c.settle(msg) })
		}
		handlers.Wait()
		err = errClosed
	}
	select {
	case <-ctx.Done():
		return nil
	default:
		return fmt.Errorf("consume %s: %w", c.Topic, err)
	}
}

func (c Consumer) settle(msg *message.Message) {
	if c.HandleRun != nil && c.tryRun(msg) {
		msg.Ack()
		return
	}
	err := c.handle(msg)
	if errors.As(err, new(undecodable)) {
		reason := truncate(err.Error())
		if err = publishDeadLetter(c.Bus, c.Keys, c.Topic, msg, reason); err == nil {
			c.Log.Warn("message cannot be handled; moved to dead letters", positionOf(msg).attr(), "reason", reason)
		}
	}
	if err == nil {
		msg.Ack()
		return
	}
	if msg.Context().Err() == nil {
		c.Log.Warn("message not handled; it will come again", positionOf(msg).attr(), "error", err)
	}
	msg.Nack()
}

func (c Consumer) handle(msg *message.Message) error {
	for range maxPanics {
		panicked, err := c.try(msg)
		if !panicked {
			return err
		}
	}
	return Undecodable(errors.New("it makes Sluice panic, which is a bug; the service's log has the stack"))
}

func (c Consumer) try(msg *message.Message) (panicked bool, err error) {
	defer c.survive(msg, &panicked)
	return false, c.Handle(msg.Context(), msg.CopyWithContext())
}

// tryRun reports whether HandleRun is done with msg.
func (c Consumer) tryRun(msg *message.Message) (done bool) {
	defer c.survive(msg, new(bool))
	at := cmp.Or(positionOf(msg), &position{})
	run := []*message.Message{msg.CopyWithContext()}
	for _, record := range at.following {
		run = append(run, fromRecord(record))
	}
	handled := c.HandleRun(msg.Context(), run)
	at.alsoHandled = max(handled-1, 0)
	return handled > 0
}

// survive logs a handler's panic. It must be deferred.
func (c Consumer) survive(msg *message.Message, panicked *bool) {
	if cause := recover(); cause != nil {
		*panicked = true
		c.Log.Error("a handler panicked", positionOf(msg).attr(), "panic", cause, "stack", string(debug.Stack()))
	}
}
