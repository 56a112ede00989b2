package auth

import (
	"context"
	"maps"
	"reflect"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// tenure is the time for which the settings describe a principal in one way.
type tenure struct {
	over context.Context
	end  context.CancelFunc
}

func newTenure() *tenure {
	over, end := context.WithCancel(context.Background())
	return &tenure{over, end}
}

// Replace gives d the principals of next, which must not be in use. A token from LendAdmin keeps working.
// It must not be called from two goroutines at once.
func (d *Directory) Replace(next *Directory) {
	before, after := d.roster.Load(), next.roster.Load()
	if d.lent != "" {
		after.byHash[d.lent] = after.byName[AdminName]
	}
	sameIssuers := reflect.DeepEqual(before.issuers, after.issuers)
	changed := maps.Clone(before.byName)
	for name, old := range before.byName {
		if p := after.byName[name]; p != nil && sameEntry(*old, *p) && (sameIssuers || len(p.Claims) == 0) {
			p.tenure = old.tenure
			delete(changed, name)
		}
	}
	d.roster.Store(after)
	for _, old := range changed {
		old.tenure.end()
	}
}

func sameEntry(a, b Principal) bool {
	a.tenure, b.tenure = nil, nil
	return reflect.DeepEqual(a, b)
}

// Outdated reports whether p has expired, or the settings have changed its entry, since it was looked up.
func (p *Principal) Outdated() bool {
	for _, t := range p.tenures() {
		if t.over.Err() != nil {
			return true
		}
	}
	return p.expired()
}

// ErrOutdated ends work whose grants were checked for a principal who has since changed.
var ErrOutdated = model.Refuse(events.CodeUnavailable, "access_changed",
	"the caller's access changed while this request waited; send it again")

// Await runs a wait on p's behalf, which must end soon after over does. That happens when stopping ends, or p
// becomes Outdated. In the second case Await returns ErrOutdated, and nothing may be sent under p's grants.
func (p *Principal) Await(stopping context.Context, wait func(over context.Context) error) error {
	over, cancel := context.WithCancel(stopping)
	defer cancel()
	if !p.Expires.IsZero() {
		over, cancel = context.WithDeadline(over, p.Expires)
		defer cancel()
	}
	for _, t := range p.tenures() {
		defer context.AfterFunc(t.over, cancel)()
	}
	err := wait(over)
	if p.Outdated() {
		return ErrOutdated
	}
	return err
}

func (p *Principal) tenures() (all []*tenure) {
	if p.tenure != nil {
		return []*tenure{p.tenure}
	}
	for _, part := range p.parts {
		all = append(all, part.tenure)
	}
	return all
}
