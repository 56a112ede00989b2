package reader

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// LookAfter waits for a namespace to pass the revision that its caller has. If the caller has it from a history
// that a restore has lost, it returns at once, with lost as a later revision at which to give it as empty.
func (s *Service) LookAfter(
	ctx context.Context, c Caller, name model.Name, after int64, wait time.Duration,
) (v *View, lost int64, err error) {
	later := func(found []model.Namespace) bool { return found[0].Revision > after }
	missing := func(found []model.Namespace) bool { return found[0].Revision == 0 && after > 0 }
	v, err = s.look(ctx, c, []model.Name{name}, wait, func(found []model.Namespace) bool { return later(found) || missing(found) })
	if err != nil || !missing(v.Namespaces) {
		return v, 0, err
	}
	lost, err = s.Store.LostRevision(ctx)
	if err == nil && lost > after {
		return v, lost, nil
	}
	v.Close()
	if err != nil {
		return nil, 0, err
	}
	v, err = s.look(ctx, c, []model.Name{name}, wait, later)
	return v, 0, err
}
