package sealing

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/keys"
)

// Sealed counts what was in the clear and is now sealed.
type Sealed struct {
	Versions int `json:"versions"`
	Files    int `json:"files"`
}

// Sealer seals what is stored in the clear.
type Sealer struct {
	Store *store.Store
	Blobs *blobs.Store
	Log   *slog.Logger
	// Alone is true if no other process can be using the installation.
	Alone bool
}

// Pass looks at every version and every file.
func (s Sealer) Pass(ctx context.Context) (sealed Sealed, err error) {
	var cursor keys.SealingCursor
	for done := false; !done; {
		var count int
		if count, done, err = keys.SealStored(ctx, s.Store, &cursor); err != nil {
			return sealed, err
		}
		sealed.Versions += count
		crash.At(crash.MidRekey)
	}
	if err := s.Store.DB.Compact(ctx); err != nil {
		return sealed, err
	}
	sealed.Files, err = s.sealFiles(ctx)
	return sealed, err
}

// passesApart is the time between passes. Processes that had no key may write until an upgrade has replaced them all.
const passesApart = time.Hour

// PassIfDue makes a pass, unless another process is making one. Passes end for good once a later one finds nothing.
func (s Sealer) PassIfDue(ctx context.Context) (wait time.Duration, err error) {
	lease, err := s.Store.ClaimDuty(ctx, store.SealingDuty)
	if errors.Is(err, store.ErrMovedOn) {
		return time.Minute, nil
	} else if err != nil {
		return 0, err
	}
	var sealed Sealed
	err = s.Store.WhileLeased(ctx, lease, func(ctx context.Context) (err error) {
		sealed, err = s.Pass(ctx)
		return err
	})
	found := sealed != Sealed{}
	if found {
		s.Log.Info("sealed what was stored in the clear", "values", sealed.Versions, "files", sealed.Files)
	}
	switch {
	case err != nil:
		if ctx.Err() == nil {
			s.Log.Warn("some of what is stored in the clear is not sealed yet, and will be tried again", "error", err)
		}
		return time.Minute, s.Store.Release(ctx, lease, 5*time.Minute)
	case s.Alone, !found && lease.Attempts > 1:
		return time.Minute, s.Store.EndDuty(ctx, lease)
	}
	return time.Minute, s.Store.Release(ctx, lease, passesApart)
}
