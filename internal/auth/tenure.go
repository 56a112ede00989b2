package auth

import (
	"context"
	"maps"
	"reflect"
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

// WhileCurrent returns a context that also ends when p becomes Outdated. The caller must cancel it.
func (p *Principal) WhileCurrent(ctx context.Context) (context.Context, context.CancelFunc) {
	var cancel context.CancelFunc
	if p.Expires.IsZero() {
		ctx, cancel = context.WithCancel(ctx)
	} else {
		ctx, cancel = context.WithDeadline(ctx, p.Expires)
	}
	var stops []func() bool
	for _, t := range p.tenures() {
		stops = append(stops, context.AfterFunc(t.over, cancel))
	}
	return ctx, func() {
		cancel()
		for _, stop := range stops {
			stop()
		}
	}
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
