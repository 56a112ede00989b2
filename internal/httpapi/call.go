package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/httpapi/park"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Call is what a handler knows about a request beside its input.
type Call struct {
	*auth.Principal
	TraceParent string
	// Request is for a handler that streams the body itself.
	Request *http.Request
	// Response is for a handler that sets headers, or that answers by itself and returns Sent.
	Response http.ResponseWriter

	// Stopping ends once the request is to wait no longer.
	Stopping context.Context
	// Spot is for a handler that may wait long. It returns park.ErrParked if it has used it.
	Spot *park.Spot

	sent int
}

// Wait calls done until it says yes, limit has passed, or Await ends it.
func (c *Call) Wait(ctx context.Context, limit time.Duration, wake *loop.Signal, done func() (bool, error)) error {
	return c.Await(c.Stopping, func(over context.Context) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(over, cancel)()
		return loop.Until(ctx, limit, wake, done)
	})
}

// Language is the one in which the caller is to be answered.
func (c *Call) Language() catalog.Language { return LanguageOf(c.Request) }

// Origin returns the scheme and host by which the caller reached this server.
func (c *Call) Origin() string {
	if c.Request.TLS != nil || c.Request.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + c.Request.Host
	}
	return "http://" + c.Request.Host
}

// Need refuses the request unless the caller may do action in a namespace.
func (c *Call) Need(action auth.Action, name model.Name) error {
	if c.Can(action, name.App, name.Env) {
		return nil
	}
	return model.Refuse(events.CodeForbidden, "no_grant", "{who} has no {grant} grant on {namespace}; ask an administrator for one",
		"who", c.Name, "grant", action, "namespace", fmt.Sprintf("%.80s/%.80s", name.App, name.Env))
}

// NeedToReveal refuses a caller who asks for secrets across namespaces, and may see none anywhere.
func (c *Call) NeedToReveal(asks bool) error {
	if asks && !c.CanSomewhere(auth.Reveal) {
		return model.Refuse(events.CodeForbidden, "no_grant.reveal",
			"{who} has no reveal grant; leave reveal out, or ask an administrator for one", "who", c.Name)
	}
	return nil
}
