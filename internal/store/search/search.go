// Package search finds published items by a text in their keys or values, across namespaces.
package search

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
)

// Query picks the published items whose key, or whose value if it is not hidden, contains a text in any case.
type Query struct {
	Text string
	// Within says which namespaces to search. It is where the caller's grants are checked.
	Within func(model.Name) bool
	// Viewer decides which secrets are compared with the text, and afterwards knows where any were.
	Viewer *secret.Viewer
	// Deleted picks the tombstones of deleted keys instead, by key alone.
	Deleted bool
	// After is where an earlier search stopped, if one did.
	After Position
}

// Position is an item's place in a search's order.
type Position struct {
	model.Name
	Key string
}

// Run visits the items that a search picks, by namespace and then by key, until visit returns false. They include
// secrets whose key holds the text, with their values: showing those is still for the Viewer to decide.
//
// A namespace's items are all of the revision that visit is given, but namespaces are not read at one instant.
// It holds no connection while visit runs. If it returns an error, what was visited may be incomplete.
func Run(ctx context.Context, s *store.Store, search Query, visit func(model.Namespace, *model.PublishedItem) bool) error {
	r := &searcher{Store: s, Query: search, lowerText: strings.ToLower(search.Text), visit: visit, width: FirstScanWidth, rows: FirstScanRows}
	// The namespace that was left part-way comes first, and Namespaces starts after it.
	if search.After != (Position{}) && search.Within(search.After.Name) {
		left, err := s.Latest(ctx, search.After.Name)
		if err != nil {
			return err
		}
		if err := r.finish(ctx, left, search.After.Key); err != nil {
			return err
		}
	}
	for after := search.After.Name; !r.stopped; {
		namespaces, err := s.Namespaces(ctx, after, 4*maxScanWidth)
		if err != nil || len(namespaces) == 0 {
			return err
		}
		after = namespaces[len(namespaces)-1].Name
		namespaces = slices.DeleteFunc(namespaces, func(ns model.Namespace) bool { return !search.Within(ns.Name) })
		for len(namespaces) > 0 && !r.stopped {
			namespaces, err = r.advance(ctx, namespaces)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// searcher is a search under way.
type searcher struct {
	*store.Store
	Query
	lowerText string
	visit     func(model.Namespace, *model.PublishedItem) bool
	// width is how many namespaces the next scan covers, and rows how many candidates it may return.
	width, rows int
	stopped     bool
}

// advance searches the first of some namespaces, and returns the rest.
func (r *searcher) advance(ctx context.Context, namespaces []model.Namespace) (rest []model.Namespace, err error) {
	if r.Deleted {
		return namespaces[1:], r.finish(ctx, namespaces[0], "")
	}
	covered := min(len(namespaces), scansAtOnce*r.width)
	candidates, more, err := r.scanSideBySide(ctx, namespaces[:covered])
	if err != nil {
		return nil, err
	}
	for i := range candidates {
		if !r.offer(candidates[i].in, &candidates[i].item) {
			return nil, nil
		}
	}
	if !more {
		r.width = min(2*r.width, maxScanWidth)
		return namespaces[covered:], nil
	}
	// A scan sorts all that it finds, so where there is much to find, it is cheaper to read in key order.
	last := candidates[len(candidates)-1]
	at := slices.IndexFunc(namespaces, func(ns model.Namespace) bool { return ns.ID == last.in.ID })
	// Every secret that may be revealed is a candidate, so a scan can be cut short and still fill no page.
	// What it scanned in vain is scanned again, so the next takes more candidates, and goes no farther than this one got.
	r.width, r.rows = max(at/scansAtOnce, 1), min(2*r.rows, maxScanRows)
	return namespaces[at+1:], r.finish(ctx, last.in, last.item.Key)
}

// finish searches what is left of one namespace after a key.
func (r *searcher) finish(ctx context.Context, ns model.Namespace, after string) error {
	if ns.Revision == 0 {
		return nil
	}
	if r.Deleted && ns.Revision == 1 {
		return nil // a first import has nothing to delete
	}
	return r.Newest(ctx, ns, after, func(item *model.PublishedItem) bool { return item.Deleted != r.Deleted || r.offer(ns, item) })
}

// offer visits an item if the search picks it, and reports whether to go on.
func (r *searcher) offer(ns model.Namespace, item *model.PublishedItem) bool {
	picked := model.Contains(item.Key, r.lowerText)
	if !picked && !item.Deleted && !r.Viewer.Hides(ns.Name, secret.Facts{Flagged: item.Secret}) {
		picked = model.Contains(item.Value, r.lowerText)
	}
	if picked {
		r.stopped = !r.visit(ns, item)
	}
	return !r.stopped
}
