package reader

import (
	"context"
	"net/http"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
)

// lookAfter waits for a namespace to pass the revision that its caller has. If the caller has it from a history
// that a restore has lost, it returns at once, with lost as a later revision at which to give it as empty.
func (s *Service) lookAfter(
	ctx context.Context, p *auth.Principal, name model.Name, after int64, wait time.Duration,
) (v *View, lost int64, err error) {
	later := func(found []model.Namespace) bool { return found[0].Revision > after }
	missing := func(found []model.Namespace) bool { return found[0].Revision == 0 && after > 0 }
	v, err = s.look(ctx, p, []model.Name{name}, wait, func(found []model.Namespace) bool { return later(found) || missing(found) })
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
	v, err = s.look(ctx, p, []model.Name{name}, wait, later)
	return v, 0, err
}

// sendEmpty answers with a revision that has no items, which is all that makes a cache let go of its values.
func (v *View) sendEmpty(call *httpapi.Call, ns model.Namespace) (*httpapi.Written, error) {
	empty := &listing{view: v, ns: ns, each: func(context.Context, string, func(*model.PublishedItem) bool) error { return nil }}
	reply := Reply{Write: empty.write}
	return call.Sent(http.StatusOK, v.Send(call.Response, call.Request, reply))
}
