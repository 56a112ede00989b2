package history

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sluice/sluice/pkg/events"
)

// Check returns every violation in a history.
func Check(h *History) []Violation {
	c := &checker{
		History: h, imports: map[string]*modelled{},
		states: map[string][]Items{}, changes: map[string][]Items{}, digests: map[string][]uint64{},
	}
	c.matchRequests()
	for _, ns := range slices.Sorted(maps.Keys(h.Revisions)) {
		c.replay(ns)
	}
	for _, imp := range h.Imports {
		c.checkOutcome(c.imports[imp.ID])
	}
	c.checkReads()
	c.checkLayeredReads()
	c.checkRollouts()
	c.checkFiles()
	c.checkExports()
	c.checkTasks()
	c.checkCallbacks()
	c.checkAudit()
	c.checkApprovals()
	if h.HasBus {
		c.checkAnnouncements()
		c.checkCompletions()
		c.checkDeadLetters()
	}
	for _, left := range h.Unfinished {
		c.fail(Finishes, "%s", left)
	}
	for _, crash := range h.Crashes {
		c.fail(Contained, "%s", crash)
	}
	for _, place := range h.Leaks {
		c.fail(Sealed, "a secret was in %s", place)
	}
	if h.LargestWrite > h.BatchRows {
		c.fail(Short, "a transaction inserted %d item rows, and a batch has %d", h.LargestWrite, h.BatchRows)
	}
	if h.OpenWithoutBus > MaxOpen {
		c.fail(Short, "a transaction was open for %s while Kafka was silent", h.OpenWithoutBus)
	}
	return c.violations
}

type checker struct {
	*History
	violations []Violation
	imports    map[string]*modelled
	// The model of each namespace, indexed by revision from the empty revision 0.
	states, changes map[string][]Items
	digests         map[string][]uint64
}

// modelled is an import with what the model makes of it.
type modelled struct {
	events.Import
	name string
	// request is nil if nobody asked for the import.
	request *Request
	// revisions are those that it published, and expected counts what they should have done.
	revisions map[string]int64
	expected  events.Counts
}

func (m *modelled) published() bool { return Published(m.Status) }

func (m *modelled) String() string { return fmt.Sprintf("import %s (%s, %s)", m.ID, m.name, m.Status) }

func (c *checker) fail(g Guarantee, format string, args ...any) {
	c.violations = append(c.violations, Violation{g, fmt.Sprintf(format, args...)})
}

// matchRequests pairs each import with the request that caused it.
func (c *checker) matchRequests() {
	written := map[string]string{} // a value that each import wrote, which names an edit
	for _, revisions := range c.Revisions {
		for _, r := range revisions {
			for _, value := range r.Changes {
				written[r.ImportID] = value
			}
		}
	}
	matched := map[string]string{}
	for _, imp := range c.Imports {
		m := &modelled{Import: imp, name: imp.FileName, revisions: map[string]int64{}}
		switch {
		case imp.Reason != "":
			m.name = imp.Reason
		case imp.Request != nil:
			m.name = imp.Request.ID
		case imp.Kind == events.KindRollback:
			m.name = RollbackName(imp.ParentID)
		case imp.Kind == events.KindEdit:
			m.name = written[imp.ID]
		}
		m.request = c.Requests[m.name]
		c.imports[imp.ID] = m
		switch {
		case m.request == nil:
			c.fail(Once, "nobody asked for %s", m)
		case matched[m.name] != "":
			c.fail(Once, "%s repeats import %s", m, matched[m.name])
		case m.request.Answer == Refused:
			c.fail(Honest, "%s exists, though its request was refused", m)
		}
		matched[m.name] = imp.ID
	}
	for name, r := range c.Requests {
		if r.Answer == Accepted && matched[name] == "" {
			c.fail(Finishes, "request %s was accepted, but has no import", name)
		}
	}
}
