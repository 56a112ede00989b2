package history

import (
	"maps"
	"slices"

	"github.com/sluice/sluice/pkg/events"
)

// overlaid returns a revision with all the rows of some rollouts.
func (c *checker) overlaid(ns string, revision int64, rollouts []string) Items {
	items := maps.Clone(c.states[ns][revision])
	for _, id := range rollouts {
		if m := c.imports[id]; m != nil && m.request != nil {
			for _, row := range c.rows(m, ns, int(revision)) {
				items[row.Key] = row.Value
			}
		}
	}
	maps.DeleteFunc(items, func(_, value string) bool { return value == "" })
	return items
}

// checkHeld checks that a sight of some revisions may have the rollouts that it has.
func (c *checker) checkHeld(r LayeredRead, at map[string]int64) {
	for _, id := range r.Rollouts {
		m := c.imports[id]
		if m == nil || m.request == nil || !m.request.Release.Gradual() {
			c.fail(Gradual, "%s has the changes of %s, which nobody asked to roll out", r.By, id)
			continue
		}
		if slices.Contains(r.Ended, id) {
			c.fail(Gradual, "%s got %s after it had ended", r.By, m)
		}
		for _, hotfix := range c.imports {
			if hotfix.name == m.request.Hotfix && hotfix.isIn(at) {
				c.fail(Gradual, "%s has %s over its hotfix, %s", r.By, m, hotfix)
			}
		}
	}
}

// isIn reports whether an import has been published at or below some revisions.
func (m *modelled) isIn(at map[string]int64) bool {
	for ns, revision := range m.revisions {
		if revision <= at[ns] {
			return true
		}
	}
	return false
}

func (c *checker) checkRollouts() {
	for _, sights := range c.Watched {
		var had, lost []string
		for _, sight := range sights {
			c.checkLayers(sight)
			lost = append(lost, c.checkLosses(had, sight)...)
			if had = sight.Rollouts; slices.ContainsFunc(had, func(id string) bool { return slices.Contains(lost, id) }) {
				c.fail(Gradual, "%s lost one of the rollouts %v, and then got it again", sight.By, had)
			}
		}
	}
	for _, r := range c.LayeredCaches {
		if r.Rollouts != nil {
			c.fail(Gradual, "%s still has the rollouts %v", r.By, r.Rollouts)
		}
	}
	for _, m := range c.imports {
		// An import seems to finish before it began if the database's clock was put back.
		if at := m.ScheduledAt; at != nil && m.published() && m.FinishedAt.Before(*at) && !m.FinishedAt.Before(m.CreatedAt) {
			c.fail(Honest, "%s was published at %s, before its time", m, m.FinishedAt)
		}
	}
}

// checkLosses returns the rollouts that an instance had and a sight lacks. Each must be among its revisions, or never be published.
func (c *checker) checkLosses(had []string, sight LayeredRead) (lost []string) {
	at := sight.revisions()
	for _, id := range had {
		if slices.Contains(sight.Rollouts, id) {
			continue
		}
		lost = append(lost, id)
		if m := c.imports[id]; m != nil && m.published() && !m.isIn(at) {
			c.fail(Gradual, "%s lost %s, which was not aborted", sight.By, m)
		}
	}
	return lost
}

// wasStopped reports whether a rollout or a schedule has ended unpublished, for a reason that its request or the faults can give.
func (m *modelled) wasStopped() bool {
	switch m.ErrorCode {
	case "overridden":
		return m.Status == events.Cancelled && m.request.Hotfix != ""
	case "unknown_instance": // its reader is down
		return m.Status == events.Failed && m.request.Release.Gradual()
	case "too_late": // the database's clock has jumped
		return m.Status == events.Failed && m.request.Release.At != ""
	}
	return false
}
