package applier

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/loop"
)

const (
	// headsTurn is how many steps one namespace gets before the next has its turn.
	headsTurn = 20
	// headsEvery is the time between passes. Edits that come within it share a transaction.
	headsEvery = 500 * time.Millisecond
	// headsAtExit is how long an embedded process may spend on heads as it stops.
	headsAtExit = 250 * time.Millisecond
)

// keepHeads raises the watermarks until ctx ends.
func (s *Service) keepHeads(ctx context.Context) {
	loop.Run(ctx, s.Log, "raise watermarks", nil, s.RaiseWatermarks)
	if s.Store.DB.MySQL != nil {
		return
	}
	// An embedded command ends before the next pass. Reads are right without heads, so it
	// does not wait for them all: the next command carries on from where this one stops.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), headsAtExit)
	defer cancel()
	for {
		wait, err := s.RaiseWatermarks(ctx)
		if wait > 0 || err != nil {
			return
		}
	}
}

// RaiseWatermarks gives a turn to each namespace whose heads are out of date.
func (s *Service) RaiseWatermarks(ctx context.Context) (wait time.Duration, failure error) {
	const page = 1000
	wait = headsEvery
	for after := int64(0); ; {
		trailing, err := s.Store.TrailingWatermarks(ctx, after, page)
		if err != nil {
			return 0, err
		}
		for _, ns := range trailing {
			done, err := s.raiseWatermark(ctx, ns)
			if err != nil {
				failure = err
			} else if !done {
				wait = 0
			}
			after = ns
		}
		if len(trailing) < page {
			return wait, failure
		}
	}
}

func (s *Service) raiseWatermark(ctx context.Context, ns int64) (done bool, err error) {
	for range headsTurn {
		rows, done, err := s.Store.RaiseWatermark(ctx, ns)
		if err == nil {
			err = s.spend(ctx, rows)
		}
		if done || err != nil {
			return done, err
		}
	}
	return false, nil
}
