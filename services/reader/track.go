package reader

import (
	"net/http"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader/instances"
)

// A tracking lists one request's caller in `sluice instances`. Make it only once a grant has been checked.
type tracking struct {
	tracker  *instances.Tracker
	sighting instances.Sighting
	// givenCounts is true if the caller follows, yet runs nothing so far.
	givenCounts bool
}

// track notes what a caller says that it runs: a revision for each of q's layers, or nil if it does not say.
func (s *Service) track(r *http.Request, q Query, envs []string, have revisions) tracking {
	t := tracking{tracker: s.Instances, sighting: instances.Sighting{
		Principal: q.Principal.Name, Name: instances.NameOf(r), Client: instances.API, App: q.App, Envs: envs,
	}}
	if have == nil {
		t.givenCounts = r.Header.Get(events.HeaderInstance) != ""
		return t
	}
	for i, name := range q.Layers {
		t.sighting.Layers = append(t.sighting.Layers, model.Namespace{Name: name, Revision: have[i]})
	}
	t.tracker.Seen(t.sighting)
	t.givenCounts = have.none()
	return t
}

// gave takes a caller that ran nothing to run what it has been given, since it may not ask again.
func (t tracking) gave(layers ...model.Namespace) {
	if t.givenCounts {
		t.sighting.Layers = layers
		t.tracker.Seen(t.sighting)
	}
}
