package instances

import (
	"maps"
	"strings"
	"time"

	"github.com/sluice/sluice/services/reader"
)

// An instance that a rollout has crashed must not count as healthy until it has been silent for minutes. So one that runs
// a rollout goes off the list soon after it hangs up, unless it asks again.

const backWithin = 2 * time.Second

type caller struct{ name, principal, client string }

// Left notes that a caller has hung up.
func (t *Tracker) Left(c reader.Caller) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c.Identified && len(t.inRollouts) > 0 && len(t.left) < t.bounds.total {
		t.left[caller{strings.Clone(nameOf(c)), c.Principal.Name, c.Client}] = time.Now()
	}
}

func (t *Tracker) expireLeavers(now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	isLongAgo := func(_ caller, at time.Time) bool { return now.Sub(at) > backWithin }
	for e := range t.inRollouts {
		who := caller{e.Name, e.Principal, e.Client}
		if at := t.left[who]; at.After(e.seenAt) && isLongAgo(who, at) {
			t.setLayers(e, nil)
		}
	}
	maps.DeleteFunc(t.left, isLongAgo)
}
