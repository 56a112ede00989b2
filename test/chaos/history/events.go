package history

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/pkg/events"
)

// GarbagePrefix starts the key of a message that is no event.
const GarbagePrefix = "garbage-"

func (c *checker) checkAnnouncements() {
	ids := map[events.NamespaceRef]string{}
	highest := map[string]int64{}
	for _, a := range c.Announcements {
		ns := a.App + "/" + a.Env
		if a.Revision > a.Readable {
			c.fail(AfterCommit, "%s@%d was announced while @%d was the latest that could be read", ns, a.Revision, a.Readable)
		}
		if a.Revision < 1 || a.Revision > int64(len(c.Revisions[ns])) || c.Revisions[ns][a.Revision-1].ImportID != a.ImportID {
			c.fail(AfterCommit, "%s@%d was announced for import %s, which did not publish it", ns, a.Revision, a.ImportID)
			continue
		}
		if id, repeat := ids[a.NamespaceRef]; repeat && id != a.EventID {
			c.fail(Once, "%s@%d was announced under two ids, %s and %s", ns, a.Revision, id, a.EventID)
		}
		if a.Revision > highest[ns]+1 {
			c.fail(Told, "%s@%d was announced before @%d", ns, a.Revision, highest[ns]+1)
		}
		ids[a.NamespaceRef] = a.EventID
		highest[ns] = max(highest[ns], a.Revision)
		changes := Items{}
		for _, change := range a.Changes {
			changes[change.Key] = ""
			if change.Value != nil {
				changes[change.Key] = *change.Value
			}
		}
		if key, found := firstDifference(changes, c.changes[ns][a.Revision]); found && a.ChangesIncluded {
			c.fail(Whole, "the event of %s@%d differs from the model at %q", ns, a.Revision, key)
		}
	}
	for ns, revisions := range c.Revisions {
		if highest[ns] < int64(len(revisions)) {
			c.fail(Told, "%s was announced up to @%d of %d", ns, highest[ns], len(revisions))
		}
	}
}

// statuses returns the status of every import and task, by id.
func (c *checker) statuses() map[string]events.Status {
	statuses := map[string]events.Status{}
	for _, imp := range c.Imports {
		statuses[imp.ID] = imp.Status
	}
	for _, task := range c.Tasks {
		statuses[task.TaskID] = task.Status
	}
	return statuses
}

// heard checks that completions tell the truth, and returns whose they are.
func (c *checker) heard(kind string, completions []Completion) map[string]bool {
	statuses := c.statuses()
	heard := map[string]bool{}
	for _, done := range completions {
		m := c.imports[done.ID]
		wasPreviewed := done.Status == events.Previewed && m != nil && m.request != nil && m.request.Preview
		if statuses[done.ID] == done.Status {
			heard[done.ID] = true
		} else if !wasPreviewed {
			c.fail(Honest, "a %s says that %s is %s, and it is %q", kind, done.ID, done.Status, statuses[done.ID])
		}
	}
	return heard
}

func (c *checker) checkCompletions() {
	heard := c.heard("completion event", c.Completions)
	for id, status := range c.statuses() {
		if status.Settled() && status != events.Proposed && !heard[id] {
			c.fail(Told, "%s is %s, but has no completion event", id, status)
		}
	}
}

func (c *checker) checkDeadLetters() {
	for _, key := range c.DeadLetters {
		if !strings.HasPrefix(key, GarbagePrefix) {
			c.fail(Finishes, "a sound message with the key %q is among the dead letters", key)
		}
	}
	for _, key := range c.Garbage {
		if !slices.Contains(c.DeadLetters, key) {
			c.fail(Contained, "the message %s was never set aside, so it holds up its partition", key)
		}
	}
}

func (c *checker) checkCallbacks() {
	heard := c.heard("callback", c.Callbacks)
	for id, m := range c.imports {
		if m.request != nil && m.request.Callback && m.Status.Settled() && !heard[id] {
			c.fail(Told, "the callback of %s never came", m)
		}
	}
}
