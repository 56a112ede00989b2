package notifier

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

const (
	maxCallers = 16
	// With waits that double from a second to an hour, this tries for about 13 hours.
	maxCallbackAttempts = 25
)

// PostCallbacks starts the callbacks that are due.
func (s *Service) PostCallbacks(ctx context.Context) (time.Duration, error) {
	due, err := s.Store.Due(ctx, store.CallbackWork, maxCallers)
	for _, d := range due {
		if err := s.callers.Acquire(ctx, 1); err != nil {
			return 0, err
		}
		lease, err := s.Store.Claim(ctx, d)
		if err != nil {
			s.callers.Release(1)
			if errors.Is(err, store.ErrMovedOn) {
				continue
			}
			return 0, err
		}
		s.calls.Go(func() {
			defer s.callers.Release(1)
			if err := s.call(ctx, lease); err != nil && ctx.Err() == nil {
				s.Log.Warn("a callback's outcome was not recorded, so it will be tried again", "error", err)
			}
		})
	}
	if len(due) == maxCallers {
		return 0, err
	}
	return 250 * time.Millisecond, err
}

func (s *Service) call(ctx context.Context, lease store.Lease) error {
	c, err := s.Store.Callback(ctx, lease)
	if err != nil {
		return err
	}
	var event events.Envelope
	if err := json.Unmarshal([]byte(c.Payload), &event); err != nil {
		return err
	}
	log := s.Log.With("import", c.Ref)
	if event.Type == events.Type(events.TopicExportCompleted) {
		log = s.Log.With("task", c.Ref)
	}
	// The settings may have changed since the request was accepted.
	failure := s.Callbacks.Check(c.URL)
	allowed := failure == nil
	if allowed {
		failure = s.Store.Hold(ctx, lease, func(ctx context.Context) error { return s.post(ctx, c, event) })
	}
	switch {
	case failure == nil:
		s.callbacks.WithLabelValues("delivered").Inc()
		log.Info("callback delivered")
	case allowed && (lease.Attempts < maxCallbackAttempts || ctx.Err() != nil):
		s.callbacks.WithLabelValues("retried").Inc()
		log.Warn("callback will be tried again", "attempt", lease.Attempts, "error", failure)
		return s.Store.Release(ctx, lease, loop.Backoff(lease.Attempts, time.Second, time.Hour))
	default:
		s.callbacks.WithLabelValues("abandoned").Inc()
		log.Error("callback abandoned", "attempt", lease.Attempts, "error", failure)
	}
	return s.Store.DropCallback(ctx, lease)
}

func (s *Service) post(ctx context.Context, c *store.Callback, event events.Envelope) error {
	signer, err := webhooks.NewWebhook(s.Callbacks.Secret)
	if err != nil {
		return err
	}
	// The signed text is id.timestamp.body, so the id may hold no dot.
	id, now := strings.ReplaceAll(event.ID, ".", "-"), time.Now()
	signature, err := signer.Sign(id, now, []byte(c.Payload))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, strings.NewReader(c.Payload))
	if err != nil {
		return errors.New("the URL cannot be used")
	}
	request.Header.Set("Content-Type", events.ContentType)
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	if event.TraceParent != "" {
		request.Header.Set("traceparent", event.TraceParent)
	}
	response, err := s.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%s: %w", request.URL.Host, failed.Err) // the whole URL can hold a credential
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %d", request.URL.Host, response.StatusCode)
	}
	return nil
}
