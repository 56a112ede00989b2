// Package client calls Sluice's HTTP API, and keeps a downstream Cache of a namespace.
//
// An error that the server sent is an *events.Error. Writes are never repeated
// behind the caller's back; after any other error a write may or may not have happened.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/pkg/events"
)

// Client calls one server as one principal. It is safe for concurrent use.
type Client struct {
	// HTTP sends the requests. Replace it, before the first call, to set TLS options or a proxy.
	HTTP *http.Client

	base, token string
	tokens      *tokenSource
	reason      string
	force       bool
	release     events.Release
	language    string
}

// New returns a client for a server's URL, such as https://sluice.example.com.
func New(server, token string) (*Client, error) {
	u, err := url.Parse(server)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the server must be an http or https URL, such as http://127.0.0.1:8080")
	}
	// Following a redirect would turn a write into a GET that looks like success.
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		HTTP:  &http.Client{CheckRedirect: noRedirects},
		base:  strings.TrimRight(server, "/"),
		token: strings.TrimSpace(token),
	}, nil
}

// WithReason returns a client that gives a reason with every change that it asks for.
func (c *Client) WithReason(reason string) *Client {
	copied := *c
	copied.reason = reason
	return &copied
}

// WithForce returns a client whose edits, promotions, restorations, replacements and retirements go ahead even if they
// cut applications off. An import, a retry and a rollback have an option of their own.
func (c *Client) WithForce(force bool) *Client {
	copied := *c
	copied.force = force
	return &copied
}

// WithRelease returns a client whose imports, edits, applies, retries and rollbacks go out in steps, or at a time.
func (c *Client) WithRelease(release events.Release) *Client {
	copied := *c
	copied.release = release
	return &copied
}

// WithLanguage returns a client that asks for messages and workbooks in a language, such as zh.
func (c *Client) WithLanguage(language string) *Client {
	copied := *c
	copied.language = language
	return &copied
}

// ErrNotModified means that a namespace has no revision after the one given.
var ErrNotModified = errors.New("no later revision")

// Code returns the code of the server's error in err, or 0 if there is none.
func Code(err error) int {
	if e, ok := errors.AsType[*events.Error](err); ok {
		return e.Code
	}
	return 0
}

// Paging picks a page of a list. The zero value is the first page, at the server's size.
type Paging struct {
	Limit  int
	Cursor string
}

func (p Paging) params() params { return params{"limit": p.Limit, "cursor": p.Cursor} }

// params are query parameters. Zero values are left out.
type params map[string]any

func (p params) with(name string, value any) params {
	p[name] = value
	return p
}

func (p params) withRelease(r events.Release) params {
	p["instances"], p["rollout"], p["bake"], p["at"] = r.Instances, r.Rollout, r.Bake, r.At
	return p
}

func (p params) encode() string {
	query := url.Values{}
	for name, value := range p {
		if at, isTime := value.(time.Time); isTime {
			value = timeText(at)
		}
		if value != "" && value != false && value != 0 && value != int64(0) {
			query.Set(name, fmt.Sprint(value))
		}
	}
	return query.Encode()
}

func timeText(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339Nano)
}

// route joins a path from segments, any of which may be users' text.
func route(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		escaped := url.PathEscape(segment)
		if segment == "." || segment == ".." {
			escaped = strings.Repeat("%2E", len(segment))
		}
		path.WriteString("/" + escaped)
	}
	return path.String()
}

// request is one API call. body is an io.Reader, or else is sent as JSON.
type request struct {
	method, path string
	query        params
	header       map[string]string
	body         any
}

// send returns a 2xx response, whose body the caller closes, or an error.
func (c *Client) send(ctx context.Context, r request) (*http.Response, error) {
	body, isReader := r.body.(io.Reader)
	if !isReader && r.body != nil {
		text, err := json.Marshal(r.body)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(text)
	}
	req, err := http.NewRequestWithContext(ctx, r.method, strings.TrimSuffix(c.base+"/api/v1"+r.path+"?"+r.query.encode(), "?"), body)
	if err != nil {
		return nil, err
	}
	token, err := c.currentToken(ctx)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	if c.language != "" {
		req.Header.Set("Accept-Language", c.language)
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	for name, value := range r.header {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	if length := req.Header.Get("Content-Length"); length != "" {
		req.ContentLength, _ = strconv.ParseInt(length, 10, 64) // this package wrote it
	}
	response, err := c.HTTP.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		failed.URL = c.base // the query can hold a callback's credential
	}
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	return nil, responseError(response)
}

func responseError(response *http.Response) error {
	if response.StatusCode == http.StatusNotModified {
		return ErrNotModified
	}
	e := &events.Error{}
	if json.NewDecoder(io.LimitReader(response.Body, 4<<20)).Decode(e) != nil || e.GetStatus() != response.StatusCode {
		return &events.Error{Code: response.StatusCode * 100, Details: []events.Detail{},
			Message: "the answer, " + response.Status + ", is not Sluice's; check the server's URL and any proxy in between"}
	}
	return e
}

// call sends a request and decodes the answer.
func call[T any](ctx context.Context, c *Client, r request) (*T, error) {
	answer, _, err := callWithHeader[T](ctx, c, r)
	return answer, err
}

func callWithHeader[T any](ctx context.Context, c *Client, r request) (*T, http.Header, error) {
	response, err := c.send(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	answer, err := decode[T](response)
	return answer, response.Header, err
}

func decode[T any](response *http.Response) (*T, error) {
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("read the server's answer: %w", err)
	}
	answer := new(T)
	if err := json.Unmarshal(text, answer); err != nil {
		return nil, fmt.Errorf("the answer is not Sluice's (%w); check the server's URL", err)
	}
	if response.Header.Get(events.HeaderStale) == "true" {
		markStale(answer)
	}
	return answer, nil
}

func markStale(answer any) {
	switch answer := answer.(type) {
	case *events.Namespace:
		answer.Stale = true
	case *events.Item:
		answer.Stale = true
	case *events.Resolved:
		answer.Stale = true
	}
}

func get[T any](ctx context.Context, c *Client, path string, query params) (*T, error) {
	return call[T](ctx, c, request{method: http.MethodGet, path: path, query: query})
}

// download copies a file to w. A download that was cut short is an error.
func (c *Client) download(ctx context.Context, path string, query params, w io.Writer) error {
	response, err := c.send(ctx, request{method: http.MethodGet, path: path, query: query})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(w, response.Body)
	return err
}
