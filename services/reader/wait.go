package reader

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader/internal/counter"
)

// Parking lets a long wait go on apart from its request, which costs less.
type Parking interface {
	// Park runs wait, and then has the request handled again. It returns the error that the read is to end with
	// meanwhile, or nil if it cannot do that.
	Park(wait func(context.Context) any) error
	// Result is what the request's latest wait came to, or nil if it has not been parked.
	Result() any
}

// waited is what a wait came to.
type waited struct {
	// view is the name of the view that waited. It is empty once the outcome has been used.
	view     string
	deadline time.Time
	reading  counter.Reading
	err      error
}

// waited returns nil unless the caller's request has been parked, and has come back.
func (c Caller) waited() *waited {
	if c.Parking == nil {
		return nil
	}
	before, _ := c.Parking.Result().(*waited)
	return before
}

// wait reads the counters once moved says yes of them, or a limit has passed. It parks the request if it can, even if there is
// news already, so that a fleet which starts at once takes turns. The request then comes here again, and finds the reading.
func (v *View) wait(
	ctx context.Context, names []model.Name, limit time.Duration, moved func([]model.Namespace) bool,
) (counter.Reading, error) {
	c, deadline := v.caller, time.Now().Add(limit)
	if before := c.waited(); before != nil {
		if deadline = before.deadline; before.view == v.name {
			before.view = ""
			return before.reading, before.err
		}
	}
	if c.Parking != nil && c.Stopping.Err() == nil && time.Now().Before(deadline) {
		place := v.place
		err := c.Parking.Park(func(ctx context.Context) any {
			defer place.Leave(c.Principal.Name)
			return v.waitUntil(ctx, names, deadline, moved)
		})
		if err != nil {
			v.place = nil
			return counter.Reading{}, err
		}
	}
	w := v.waitUntil(ctx, names, deadline, moved)
	return w.reading, w.err
}

func (v *View) waitUntil(ctx context.Context, names []model.Name, deadline time.Time, moved func([]model.Namespace) bool) *waited {
	w := &waited{view: v.name, deadline: deadline}
	w.err = v.caller.Principal.Await(v.caller.Stopping, func(over context.Context) (err error) {
		w.reading, err = v.service.counters.Wait(ctx, names, time.Until(deadline), over.Done(), moved)
		return err
	})
	if ctx.Err() != nil {
		v.service.Left(v.caller)
	}
	return w
}
