package notifier

import (
	"bytes"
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

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// maxRetryAfter is the longest that a receiver can put one attempt off.
const maxRetryAfter = 24 * time.Hour

// A rejection is a receiver's answer other than 2xx.
type rejection struct {
	host       string
	status     int
	retryAfter time.Duration
}

func (r rejection) Error() string { return fmt.Sprintf("%s answered %d", r.host, r.status) }

// retryAfter reads a Retry-After header, which is seconds or a date. One that is neither asks for no wait.
func retryAfter(header string, now time.Time) time.Duration {
	seconds, err := strconv.ParseUint(header, 10, 32) // too large a number gives the largest
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	date, err := http.ParseTime(header)
	if err != nil {
		return 0
	}
	return min(date.Sub(now), maxRetryAfter)
}

func storedEvent(c *store.Callback) (event events.Envelope, err error) {
	if json.Unmarshal([]byte(c.Payload), &event) != nil {
		return event, errors.New("the stored event is damaged")
	}
	return event, nil
}

// post makes one attempt at a callback.
func (s *Service) post(ctx context.Context, c *store.Callback, event events.Envelope) (err error) {
	defer s.survive(&err)
	body := []byte(c.Payload)
	signer, err := webhooks.NewWebhook(s.Callbacks.Secret)
	if err != nil {
		return err
	}
	// The signed text is id.timestamp.body, so the id may hold no dot.
	id, now := strings.ReplaceAll(event.ID, ".", "-"), time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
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
		return rejection{request.URL.Host, response.StatusCode, retryAfter(response.Header.Get("Retry-After"), time.Now())}
	}
	return nil
}
