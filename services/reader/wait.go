package reader

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/httpapi/park"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader/internal/counter"
)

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
	if c.Spot == nil {
		return nil
	}
	before, _ := c.Spot.Result.(*waited)
	return before
}

// wait reads the counters once moved says yes of them, or a limit has passed. If that is not to be at once, it parks the
// request if it can. The request then comes here again, and takes the reading that ended its wait.
func (v *View) wait(ctx context.Context, names []model.Name, limit time.Duration, moved func([]model.Namespace) bool) (counter.Reading, error) {
	c, deadline := v.caller, time.Now().Add(limit)
	if before := c.waited(); before != nil {
		if deadline = before.deadline; before.view == v.name {
			before.view = ""
			return before.reading, before.err
		}
	}
	apart := func(ctx context.Context) any {
		defer v.Close()
		return v.waitUntil(ctx, names, deadline, moved)
	}
	mayBeLong := c.Stopping.Err() == nil && time.Now().Before(deadline) && !moved(v.service.counters.Recall(names))
	if mayBeLong && c.Spot.Park(apart) {
		return counter.Reading{}, park.ErrParked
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
