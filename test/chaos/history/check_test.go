package history

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/pkg/events"
)

// The places of sound's imports.
const (
	first = iota
	second
	cancelled
	rollback
	edit
)

// sound returns a history that keeps every guarantee:
//
//	a/x  @1 first {k: 1, j: 1}  @2 second {k: 2}  @3 its rollback {k: 1, j: 1}  @4 an edit {k: e, j: 1}
//	b/x  @1 first {k: 1}        @2 second {k: 2}  @3 its rollback {k: 1}
func sound() *History {
	h := &History{
		HasBus: true, BatchRows: 10, LargestWrite: 10,
		Requests: map[string]*Request{
			"one": {Sender: "s", Order: 1, Answer: Accepted, Callback: true, Rows: []Row{{"a/x", "k", "1", false}, {"a/x", "j", "1", false}, {"b/x", "k", "1", false}}},
			"two": {Sender: "s", Order: 2, Answer: Accepted, Partial: true, Rows: []Row{
				{"a/x", "k", "2", false}, {"a/x", "j", "", false}, {"a/x", "absent", "", false}, {"b/x", "k", "2", false}, {"b/x", "bad", "2", true},
			}},
			"three":            {Sender: "s", Order: 3, Answer: Accepted, Cancel: Accepted, Rows: []Row{{"a/x", "k", "3", false}}},
			RollbackName("i2"): {Sender: "undoer", Answer: Accepted, Undoes: "i2"},
			"e":                {Sender: "editor", Answer: Unknown, Rows: []Row{{"a/x", "k", "e", false}}},
			"lost":             {Sender: "editor", Answer: Unknown, Rows: []Row{{"a/x", "k", "lost", false}}},
		},
		Imports: []events.Import{
			first: {ID: "i1", FileName: "one", Status: events.Success, Counts: events.Counts{Total: 3, Added: 3}},
			second: {ID: "i2", Request: &events.Request{ID: "two"}, Status: events.Partial, Counts: events.Counts{Total: 5, Updated: 2, Deleted: 1, Unchanged: 1, Failed: 1},
				Errors: []events.RowError{{App: "b", Env: "x", Key: "bad", Message: "no such action"}}},
			cancelled: {ID: "i3", FileName: "three", Status: events.Cancelled, Counts: events.Counts{Total: 1, NotApplied: 1}},
			rollback:  {ID: "i4", Kind: events.KindRollback, ParentID: "i2", Status: events.Success, Counts: events.Counts{Total: 3, Added: 1, Updated: 2}},
			edit:      {ID: "i5", Kind: events.KindEdit, Status: events.Success, Counts: events.Counts{Total: 1, Updated: 1}},
		},
		Revisions: map[string][]Revision{
			"a/x": {{ImportID: "i1", Changes: Items{"k": "1", "j": "1"}}, {ImportID: "i2", Changes: Items{"k": "2", "j": ""}}, {ImportID: "i4", Changes: Items{"k": "1", "j": "1"}}, {ImportID: "i5", Changes: Items{"k": "e"}}},
			"b/x": {{ImportID: "i1", Changes: Items{"k": "1"}}, {ImportID: "i2", Changes: Items{"k": "2"}}, {ImportID: "i4", Changes: Items{"k": "1"}}},
		},
		Tasks:         []events.Task{{TaskID: "t1", Status: events.Success, Request: &events.Request{ID: "export"}}},
		AcceptedTasks: []string{"export"},
		Reads:         []Read{{Namespace: "a/x", Since: 1, Revision: 2, Digest: Items{"k": "2"}.Digest()}},
		Caches:        []Read{{Namespace: "b/x", Revision: 3, Digest: Items{"k": "1"}.Digest()}},
		Exports: []Export{
			{Rows: 2, Claimed: 2, Digests: map[string]uint64{"a/x": Items{"k": "2"}.Digest(), "b/x": Items{"k": "2"}.Digest()}},
			{Rows: 3, Claimed: 3, Digests: map[string]uint64{"a/x": Items{"k": "e", "j": "1"}.Digest(), "b/x": Items{"k": "1"}.Digest()}},
			{Rows: 1, Claimed: 1, MaxRows: 1, Truncated: true},
		},
		Completions: []Completion{{"t1", events.Success}},
		Callbacks:   []Completion{{"i1", events.Success}, {"i1", events.Success}},
	}
	for _, imp := range h.Imports {
		h.Completions = append(h.Completions, Completion{imp.ID, imp.Status})
	}
	for _, app := range []string{"a", "b"} {
		for i, r := range h.Revisions[app+"/x"] {
			a := Announcement{EventID: r.ImportID + app, Readable: int64(i + 1)}
			a.NamespaceRef, a.ImportID = events.NamespaceRef{App: app, Env: "x", Revision: int64(i + 1)}, r.ImportID
			h.Announcements = append(h.Announcements, a)
			h.Audit = append(h.Audit, events.AuditRecord{Action: "change", App: app, Env: "x", Revision: a.Revision, Ref: r.ImportID})
		}
	}
	h.Announcements[1].ChangesIncluded, h.Announcements[1].Changes = true, []events.Change{{Key: "j"}, {Key: "k", Value: new("2")}}
	h.Announcements = append(h.Announcements, h.Announcements[0]) // an old one may come again
	h.LayeredReads = []LayeredRead{{
		Layers: []events.NamespaceRef{{App: "a", Env: "x", Revision: 2}, {App: "b", Env: "x", Revision: 2}}, Digest: Items{"k": "2"}.Digest(),
	}}
	export := events.AuditRecord{Action: "export", Principal: "s"}
	h.Audit = append(h.Audit, export)
	h.Owed, h.RefusalsGivenUp = []events.AuditRecord{export, {Action: "refusal", Principal: "s"}}, 1
	h.Protected = "b/x"
	for name, values := range map[string][2]string{"one": {"", "1"}, "two": {"1", "2"}, RollbackName("i2"): {"2", "1"}} {
		h.Requests[name].Approvals = []Approval{{Old: Items{"k": values[0]}, New: Items{"k": values[1]}, Answer: Unknown}}
	}
	return h
}

func TestASoundHistoryPasses(t *testing.T) {
	assert.Empty(t, Check(sound()))

	h := sound()
	h.Requests["three"].Cancel = NotAsked
	h.Imports[cancelled].Status, h.Imports[cancelled].ErrorMessage = events.Failed, "gave up after 10 attempts"
	h.Completions[1+cancelled].Status = events.Failed
	assert.Empty(t, Check(h), "work may run out of attempts")

	h = sound()
	h.Revisions["a/x"][0] = Revision{ImportID: "i1", Changes: Items{"j": Unreadable}, Trimmed: true}
	assert.Empty(t, Check(h), "a version may be sealed, or have been removed by retention")
}

func TestEachBreakIsNamed(t *testing.T) {
	for _, c := range []struct {
		breaks Guarantee
		says   string
		spoil  func(h *History)
	}{
		{Whole, "other items", func(h *History) { h.Reads[0].Digest = Items{"k": "2", "j": "1"}.Digest() }},
		{Whole, "never published", func(h *History) { h.Reads[0].Revision = 5 }},
		{Whole, "should hold 2 changes and holds 1", func(h *History) { delete(h.Revisions["a/x"][1].Changes, "j") }},
		{Whole, "should hold 1 changes and holds 2", func(h *History) { h.Revisions["b/x"][1].Changes["unswept"] = "3" }},
		{Whole, "did not publish its 1 changes to b/x", func(h *History) {
			h.Requests["e"].Rows = append(h.Requests["e"].Rows, Row{"b/x", "k", "e", false})
		}},
		{Whole, "in a/x, but not in b/x", func(h *History) {
			h.Exports[1].Digests["b/x"] = Items{"k": "2"}.Digest()
		}},
		{Whole, "the event of a/x@2 differs", func(h *History) { h.Announcements[1].Changes = h.Announcements[1].Changes[1:] }},
		{Short, "inserted 11", func(h *History) { h.LargestWrite++ }},
		{Short, "Kafka was silent", func(h *History) { h.OpenWithoutBus = MaxOpen + 1 }},
		{AfterCommit, "the latest that could be read", func(h *History) { h.Announcements[1].Readable = 1 }},
		{AfterCommit, "did not publish it", func(h *History) { h.Announcements[1].ImportID = "i3" }},
		{AfterCommit, "CANCELLED) published", func(h *History) { h.Imports[first].Status = events.Cancelled }},
		{Fresh, "after @3 was published", func(h *History) { h.Reads[0].Since = 3 }},
		{Told, "before @2", func(h *History) { h.Announcements[1], h.Announcements[2] = h.Announcements[2], h.Announcements[1] }},
		{Told, "up to @3 of 4", func(h *History) { h.Announcements = slices.Delete(h.Announcements, 3, 4) }},
		{Told, "no completion event", func(h *History) { h.Completions = h.Completions[1:] }},
		{Told, "never came", func(h *History) { h.Callbacks = nil }},
		{Told, "stopped at b/x@1", func(h *History) { h.Caches[0].Revision = 1 }},
		{Once, "repeats import i1", func(h *History) { h.Imports[cancelled].FileName = "one" }},
		{Once, "nobody asked", func(h *History) { delete(h.Requests, "e") }},
		{Once, "does not exist", func(h *History) { h.Imports = h.Imports[:edit] }},
		{Once, "published both", func(h *History) { h.Revisions["b/x"] = append(h.Revisions["b/x"], h.Revisions["b/x"][1]) }},
		{Once, "two ids", func(h *History) { h.Announcements[0].EventID = "another" }},
		{Once, "more than one task", func(h *History) { h.Tasks = append(h.Tasks, h.Tasks[0]) }},
		{Once, "refused a batch", func(h *History) {
			h.Requests["three"].Cancel = NotAsked
			h.Imports[cancelled].Status, h.Imports[cancelled].ErrorMessage = events.Failed, "the database refused a batch"
		}},
		{Finishes, "RUNNING) is still", func(h *History) { h.Imports[cancelled].Status = events.Running }},
		{Finishes, "t1 is still", func(h *History) { h.Tasks[0].Status = events.Pending }},
		{Finishes, "has no import", func(h *History) { h.Requests["lost"].Answer = Accepted }},
		{Finishes, "has no task", func(h *History) { h.Tasks = nil }},
		{Finishes, "staged rows", func(h *History) { h.Unfinished = []string{"3 staged rows remain"} }},
		{Finishes, "dead letters", func(h *History) { h.DeadLetters = []string{"s"} }},
		{Honest, "should be PARTIAL", func(h *History) { h.Imports[second].Status = events.Success }},
		{Honest, "should be FAILED", func(h *History) { h.Requests["two"].Partial = false }},
		{Honest, "CANCELLED) should be SUCCESS", func(h *History) { h.Requests["three"].Cancel = Refused }},
		{Honest, "the cancel of", func(h *History) { h.Requests["one"].Cancel = Accepted }},
		{Honest, "request was refused", func(h *History) { h.Requests["e"].Answer = Refused }},
		{Honest, "do not add up", func(h *History) { h.Imports[cancelled].Counts.NotApplied = 0 }},
		{Honest, "counts changes", func(h *History) { h.Imports[cancelled].Counts = events.Counts{Total: 1, Updated: 1} }},
		{Honest, "should count", func(h *History) { h.Imports[first].Counts = events.Counts{Total: 3, Added: 2, Updated: 1} }},
		{Honest, "0 of them invalid", func(h *History) {
			h.Imports[cancelled].Status, h.Imports[cancelled].Counts = events.Failed, events.Counts{Total: 1, Failed: 1}
		}},
		{Honest, "gives no reason", func(h *History) { h.Imports[second].Errors = nil }},
		{Honest, "a callback says", func(h *History) { h.Callbacks[0].Status = events.Failed }},
		{Honest, "request was sound", func(h *History) { h.Tasks[0].Status = events.Failed }},
		{Ordered, "sent later", func(h *History) { h.Requests["one"].Order = 4 }},
		{Complete, "none of the revisions of a/x", func(h *History) { h.Exports[1].Digests["a/x"] = Items{"k": "e"}.Digest() }},
		{Complete, "from @3 on", func(h *History) { h.Exports[0].Since = map[string]int64{"b/x": 3} }},
		{Complete, "claims 3 rows", func(h *History) { h.Exports[0].Claimed = 3 }},
		{Complete, "to be cut at 2", func(h *History) { h.Exports[2].MaxRows = 2 }},
		{Complete, "none of the revisions", func(h *History) {
			h.Exports[2].Truncated, h.Exports[2].Since = false, map[string]int64{"a/x": 1}
		}},
		{Contained, "never set aside", func(h *History) { h.Garbage = []string{GarbagePrefix + "1"} }},
		{Contained, "ended by itself", func(h *History) { h.Crashes = []string{"ingest ended by itself"} }},
		{Contained, "refused for its input", func(h *History) { h.Requests["one"].Hostile = true }},
		{Sealed, "in a log", func(h *History) { h.Leaks = []string{"a log"} }},
		{Fresh, "the layer a/x@2 after @3", func(h *History) { h.LayeredReads[0].Since = map[string]int64{"a/x": 3} }},
		{Fresh, "in b/x, but not in a/x", func(h *History) { h.LayeredReads[0].Layers[0].Revision = 1 }},
		{Whole, "the layers", func(h *History) { h.LayeredReads[0].Digest++ }},
		{Told, "stopped at a/x@2", func(h *History) { h.LayeredCaches = h.LayeredReads }},
		{Recorded, "has 0 records", func(h *History) { h.Audit = h.Audit[1:] }},
		{Recorded, "has 2 records", func(h *History) { h.Audit = append(h.Audit, h.Audit[0]) }},
		{Recorded, "never published it", func(h *History) { h.Audit[0].Ref = "i3" }},
		{Recorded, "lacks", func(h *History) { h.Owed = append(h.Owed, h.Owed[0]) }},
		{Recorded, "lacks", func(h *History) { h.RefusalsGivenUp = 0 }},
		{Approved, "nobody approved", func(h *History) { h.Protected = "a/x" }},
		{Approved, "b/x@2", func(h *History) { h.Requests["two"].Approvals[0].Old["k"] = "0" }},
		{Approved, "b/x@2", func(h *History) { h.Requests["two"].Approvals[0].Answer = Refused }},
		{Honest, "nobody applied", func(h *History) { h.Requests["one"].Preview = true }},
		{Whole, `differ at "j"`, func(h *History) { h.Requests["e"].Prune = true }},
		{Whole, `differ at "j"`, func(h *History) { h.Requests["e"].Restores = map[string]int64{"a/x": 2} }},
	} {
		t.Run(string(c.breaks)+" "+c.says, func(t *testing.T) {
			h := sound()
			c.spoil(h)
			said := ""
			for _, v := range Check(h) {
				if v.Guarantee == c.breaks {
					said += v.Detail + "\n"
				}
			}
			assert.Contains(t, said, c.says)
		})
	}
}
