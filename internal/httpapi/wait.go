package httpapi

import (
	"context"
	"net/http"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/pkg/events"
)

// errOutdated ends a handler whose grant checks were made on behalf of a principal who has since changed.
var errOutdated = Errorf(events.CodeUnavailable, "access_changed", "the caller's access changed while this request waited; send it again")

// Await runs a request's wait, which must end soon after over does. That happens when the process is stopping, or
// the caller's access has changed. In the second case Await returns an error, which the handler must return
// with nothing written: the request is then handled again under the new access, and does not wait again.
func Await(ctx context.Context, wait func(over context.Context) error) error {
	call := ctx.Value(callKey{}).(*Call)
	over, end := call.WhileCurrent(call.stopping)
	defer end()
	if call.repeated {
		end()
	}
	err := wait(over)
	if call.Outdated() {
		return errOutdated
	}
	return err
}

// Wait calls done until it says yes, the duration in wait has passed, or Await ends it.
func (a *API) Wait(ctx context.Context, wait string, wake *loop.Signal, done func() (bool, error)) error {
	limit, err := ParseWait(wait)
	if err != nil {
		return err
	}
	return Await(ctx, func(over context.Context) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(over, cancel)()
		return loop.Until(ctx, limit, wake, done)
	})
}

// mayRepeat reports whether a call can be handled again after errOutdated.
func (c *Call) mayRepeat() bool { return c.Request.Method == http.MethodGet && !c.repeated }
