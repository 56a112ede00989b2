package history

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/pkg/events"
)

// GaveUp reports whether a message is that of work which ran out of attempts, the one failure that faults may cause.
func GaveUp(message string) bool { return strings.HasPrefix(message, "gave up after") }

// Published reports whether an import that ended with a status has made its changes visible.
func Published(status events.Status) bool {
	return status == events.Success || status == events.Partial
}

// checkOutcome judges what an import says of itself.
func (c *checker) checkOutcome(m *modelled) {
	if !m.Status.Settled() {
		c.fail(Finishes, "%s is still %s", m, m.Phase)
		return
	}
	if m.request == nil {
		return
	}
	if m.request.Hostile {
		if m.Status != events.Failed || m.ErrorCode == "bug" {
			c.fail(Contained, "%s should have been refused for its input: %s", m, m.ErrorMessage)
		}
		return
	}
	if c.isSetAside(m) {
		return
	}
	if m.request.Preview && m.published() && m.request.Apply == NotAsked {
		c.fail(Honest, "%s is a preview that nobody applied", m)
	}
	invalid := slices.DeleteFunc(slices.Clone(m.request.Rows), func(r Row) bool { return !r.Invalid })
	want := events.Success
	if len(invalid) > 0 {
		want = events.Failed
		if m.request.Partial {
			want = events.Partial
		}
	}
	cancel := m.request.Cancel
	cancelled := m.Status == events.Cancelled && (cancel == Accepted || cancel == Unknown)
	gaveUp := m.Status == events.Failed && GaveUp(m.ErrorMessage)
	stale := m.Status == events.Failed && m.ErrorCode == "stale_preview" && m.request.Apply != NotAsked
	overtaken := m.Status == events.Failed && m.ErrorCode == "reach_moved" && c.mayNeedApproval(m.request)
	stopped := cancelled || gaveUp || stale || overtaken || m.wasStopped()
	switch {
	case cancel == Accepted && m.Status != events.Cancelled:
		c.fail(Honest, "the cancel of %s was accepted", m)
	case m.Status == want || stopped:
	case strings.Contains(m.ErrorMessage, "the database refused"):
		// The rows are sound, so the database can only have refused a second copy of them.
		c.fail(Once, "%s should be %s: %s", m, want, m.ErrorMessage)
	default:
		c.fail(Honest, "%s should be %s: %s", m, want, m.ErrorMessage)
	}

	n := m.Counts
	if n.Changed()+n.Unchanged+n.Skipped+n.NotApplied+n.Failed != n.Total {
		c.fail(Honest, "the counts of %s do not add up: %+v", m, n)
	}
	if !m.published() && n.Changed() > 0 {
		c.fail(Honest, "%s counts changes: %+v", m, n)
	}
	if stopped {
		return // it may not have read its rows
	}
	for _, row := range invalid {
		if !slices.ContainsFunc(m.Errors, func(e events.RowError) bool {
			return e.App+"/"+e.Env == row.Namespace && e.Key == row.Key && e.Message != ""
		}) {
			c.fail(Honest, "%s gives no reason for its failed row %s %s", m, row.Namespace, row.Key)
		}
	}
	if m.published() {
		c.checkUntouched(m)
		m.expected.Total += len(invalid)
		m.expected.Failed = len(invalid)
		if n != m.expected {
			c.fail(Honest, "%s counts %+v, and should count %+v", m, n, m.expected)
		}
	} else if m.request.Undoes == "" && (n.Total != len(m.request.Rows) || n.Failed != len(invalid)) {
		c.fail(Honest, "%s has %d rows, %d of them invalid, and counts %+v", m, len(m.request.Rows), len(invalid), n)
	}
}

// isSetAside reports whether an import is rightly waiting for a person.
func (c *checker) isSetAside(m *modelled) bool {
	if m.Status == events.Proposed {
		return m.request.Cancel != Accepted && c.mayNeedApproval(m.request)
	}
	return m.Status == events.Previewed && m.request.Preview && m.request.Apply != Accepted
}

// checkUntouched checks that where an import published no revision, it had nothing to change.
func (c *checker) checkUntouched(m *modelled) {
	for ns, states := range c.states {
		if m.revisions[ns] != 0 {
			continue
		}
		base := 0
		for _, ref := range m.Namespaces {
			if ref.App+"/"+ref.Env == ns {
				base = min(int(ref.Revision), len(states)-1)
			}
		}
		if changes := c.effect(m, ns, base); len(changes) > 0 {
			c.fail(Whole, "%s did not publish its %d changes to %s", m, len(changes), ns)
		}
	}
}

func (c *checker) checkTasks() {
	tasks := map[string]int{}
	for _, task := range c.Tasks {
		tasks[task.TaskID]++
		if task.Request != nil {
			tasks[task.Request.ID]++
			if tasks[task.Request.ID] > 1 {
				c.fail(Once, "event %s made more than one task", task.Request.ID)
			}
		}
		if !task.Status.Settled() {
			c.fail(Finishes, "task %s is still %s", task.TaskID, task.Status)
		} else if task.Status != events.Success && !GaveUp(task.ErrorMessage) {
			c.fail(Honest, "task %s is %s, though its request was sound: %s", task.TaskID, task.Status, task.ErrorMessage)
		}
	}
	for _, id := range c.AcceptedTasks {
		if tasks[id] == 0 {
			c.fail(Finishes, "export %s was accepted, but has no task", id)
		}
	}
}
