package history

import (
	"maps"
	"slices"
	"strings"
)

// span is the revisions of a namespace after one, up to another.
type span struct {
	namespace   string
	after, upTo int64
}

// checkApprovals checks that each revision which the protected app was to receive does just what an approver was shown.
func (c *checker) checkApprovals() {
	for _, s := range c.received() {
		for revision := s.after + 1; revision <= min(s.upTo, int64(len(c.Revisions[s.namespace]))); revision++ {
			c.checkApproved(s.namespace, revision)
		}
	}
}

// received returns the revisions that are known to have been published in a layer of the protected app. Nothing says in
// what order two namespaces changed. But what lies between two sights with the same includes was published under those.
func (c *checker) received() []span {
	app, _, _ := strings.Cut(c.Protected, "/")
	base := app + "/base"
	type spell struct {
		namespace string
		// since is the revision of the base that set the includes.
		since int64
	}
	seen := map[spell]span{}
	for _, r := range c.LayeredReads {
		at := r.revisions()
		if r.App != app || at[base] >= int64(len(c.changes[base])) {
			continue
		}
		since := at[base]
		for since > 0 && c.changes[base][since][IncludeKey] == "" {
			since--
		}
		for ns, revision := range at {
			s, known := seen[spell{ns, since}]
			if !known {
				s = span{ns, revision, revision}
			}
			seen[spell{ns, since}] = span{ns, min(s.after, revision), max(s.upTo, revision)}
		}
	}
	maps.DeleteFunc(seen, func(s spell, _ span) bool { return s.namespace == base || s.namespace == c.Protected })
	whole := func(ns string) span { return span{ns, 0, int64(len(c.Revisions[ns]))} }
	return append(slices.Collect(maps.Values(seen)), whole(base), whole(c.Protected))
}

func (c *checker) checkApproved(ns string, revision int64) {
	id, changes := c.Revisions[ns][revision-1].ImportID, c.changes[ns][revision]
	old := Items{}
	for key := range changes {
		old[key] = c.states[ns][revision-1][key]
	}
	covers := func(a Approval) bool {
		return a.Answer != Refused && maps.Equal(a.Old, old) && maps.Equal(a.New, changes)
	}
	if m := c.imports[id]; m == nil || m.request == nil || !slices.ContainsFunc(m.request.Approvals, covers) {
		c.fail(Approved, "%s@%d of import %s changes %v to %v, which nobody approved", ns, revision, id, old, changes)
	}
}

// mayNeedApproval is true of a request for the protected app, or for one that it has ever included.
func (c *checker) mayNeedApproval(r *Request) bool {
	app, _, _ := strings.Cut(c.Protected, "/")
	apps := []string{app}
	for _, base := range c.states[app+"/base"] {
		apps = append(apps, includesIn(base)...)
	}
	return slices.ContainsFunc(r.Rows, func(row Row) bool {
		app, _, _ := strings.Cut(row.Namespace, "/")
		return slices.Contains(apps, app)
	})
}
