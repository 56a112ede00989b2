package signin

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	// askEvery is the least time between two requests for one document, however many forged tokens call for it.
	askEvery    = 5 * time.Second
	askTime     = 5 * time.Second
	maxDocument = 1 << 20
)

// documents is a transport for a provider's description and keys. While
// the provider fails, it answers with what the provider last sent.
type documents struct {
	client *http.Client
	// tokenFile may be empty. It is read each time, since a pod's token is replaced every hour.
	tokenFile string

	mu    sync.Mutex
	byURL map[string]*document
}

type document struct {
	asked time.Time
	body  []byte
	err   error
}

// RoundTrip implements http.RoundTripper.
func (d *documents) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := d.get(r.Context(), r.URL.String())
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body)), Request: r}, nil
}

func (d *documents) get(ctx context.Context, url string) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	doc := d.byURL[url]
	if doc == nil {
		doc = &document{}
		d.byURL[url] = doc
	}
	if time.Since(doc.asked) >= askEvery {
		var body []byte
		if body, doc.err = d.fetch(ctx, url); doc.err == nil {
			doc.body = body
		}
		doc.asked = time.Now()
	}
	if doc.body == nil {
		return nil, doc.err
	}
	return doc.body, nil
}

// fetch outlasts its caller, because others will be given the result.
func (d *documents) fetch(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), askTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	if d.tokenFile != "" {
		token, err := os.ReadFile(d.tokenFile)
		if err != nil {
			return nil, fmt.Errorf("tokenFile cannot be read: %w", err)
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	}
	response, err := d.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		return nil, fmt.Errorf("%s answered %s; give the issuer a tokenFile with a token that may read it", url, response.Status)
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDocument))
}
