// Package history judges the record of a fault run against Sluice's guarantees.
//
// It replays what was asked for, in the order in which it was published, on a model
// that shares no code with the services, and compares everything that was seen with
// the result. A request that got no answer may or may not have happened. It does no
// I/O, and knows only the kinds of request that the fault tests send.
package history

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/sluice/sluice/pkg/events"
)

// Guarantee is one of the promises in docs/guarantees.md.
type Guarantee string

// The guarantees.
const (
	Whole       Guarantee = "Whole"
	Short       Guarantee = "Short"
	AfterCommit Guarantee = "After commit"
	Told        Guarantee = "Told"
	Once        Guarantee = "Once"
	Finishes    Guarantee = "Finishes"
	Honest      Guarantee = "Honest"
	Ordered     Guarantee = "Ordered"
	Complete    Guarantee = "Complete"
	Contained   Guarantee = "Contained"
	Fresh       Guarantee = "Fresh"
	Sealed      Guarantee = "Sealed"
	Recorded    Guarantee = "Recorded"
	Approved    Guarantee = "Approved"
	Faithful    Guarantee = "Faithful"
	Gradual     Guarantee = "Gradual"
)

// Violation is one way in which a history breaks a guarantee.
type Violation struct {
	Guarantee Guarantee
	Detail    string
}

func (v Violation) String() string { return fmt.Sprintf("%s: %s", v.Guarantee, v.Detail) }

// History is all that a run asked for and saw. A namespace is written "app/env".
type History struct {
	// Requests are by name: the reason given, or else a file's name, an event's id, an edit's value, or RollbackName.
	Requests map[string]*Request
	// Imports and Tasks are as the API lists them once the faults have stopped.
	Imports []events.Import
	Tasks   []events.Task
	// AcceptedTasks holds the id of each task that was acknowledged, or of the event that asked for it.
	AcceptedTasks []string
	// Revisions are each namespace's, as stored, from the first on.
	Revisions map[string][]Revision
	// Unfinished describes what the database should no longer hold, such as staged rows.
	Unfinished []string

	Reads   []Read
	Exports []Export
	// Caches are what each cache held at the end.
	Caches []Read
	// LayeredReads and LayeredCaches are the same for an app's layers.
	LayeredReads, LayeredCaches []LayeredRead
	// Watched has, in order, all that each instance which takes part in rollouts has run.
	Watched map[string][]LayeredRead

	// HasBus is false when the events could not be seen from outside.
	HasBus bool
	// Announcements are in the order of their partitions.
	Announcements          []Announcement
	Completions, Callbacks []Completion
	// DeadLetters has the key of each, and Garbage that of each message that was sent to become one.
	DeadLetters, Garbage []string

	// Crashes describe the processes that ended by themselves, and Leaks the places where a secret was seen.
	Crashes, Leaks []string
	// Protected is the app and env whose layers need approval.
	Protected string
	// Audit is the whole log. Owed are records that it must have, by the fields that they fill in.
	Audit, Owed []events.AuditRecord
	// RefusalsGivenUp is how many refusals the processes say that they could not record.
	RefusalsGivenUp int

	// LargestWrite is the most item rows that one transaction inserted.
	LargestWrite, BatchRows int
	// OpenWithoutBus is the age of the oldest transaction after Kafka had been silent for longer than MaxOpen.
	OpenWithoutBus time.Duration
}

// MaxOpen is how old a transaction must be to count as waiting for something other than the database.
const MaxOpen = 10 * time.Second

// Request is an import that somebody asked for.
type Request struct {
	// Sender sends a request only once its last was acknowledged, and numbers them by Order.
	Sender string
	Order  int
	Rows   []Row
	// Forms is nil unless the rows are a config file's, in its order. It has their forms by key, and Lists the names of its lists.
	Forms map[string]events.Form
	Lists []string
	// Undoes is the id of the import that this forced rollback undoes.
	Undoes string
	// Restores has the revision that a namespace is to go back to.
	Restores map[string]int64
	// Seen has the revision that a restoration or a promotion was previewed over. It never writes more than that preview showed.
	Seen map[string]int64

	Partial, Prune, Preview, Callback bool
	Release                           events.Release
	// Hotfix names an edit of one of a rollout's keys, which was sent once the rollout had begun.
	Hotfix string
	// Hostile is true of a file that no import could take.
	Hostile bool

	// Cancel also stands for the rejection of a proposal.
	Answer, Apply, Cancel Answer
	Approvals             []Approval
}

// Approval is another person's consent to the changes that they were shown.
type Approval struct {
	Old, New Items
	Answer   Answer
}

// RollbackName names the one request to roll an import back.
func RollbackName(id string) string { return "undo-" + id }

// Answer is what came of a call.
type Answer int

// The answers. After Unknown the call may or may not have happened.
const (
	NotAsked Answer = iota
	Unknown
	Accepted
	Refused
)

// Row is one row of an import. An empty Value deletes the key.
type Row struct {
	Namespace, Key, Value string
	Invalid               bool
}

// Items are values by key. Among changes, an empty value is a delete.
type Items map[string]string

// Digest stands for the items, whatever their order.
func (items Items) Digest() (sum uint64) {
	for key, value := range items {
		hash := sha256.Sum256([]byte(key + "\x00" + value))
		sum += binary.LittleEndian.Uint64(hash[:])
	}
	return sum
}

// Revision is what one import wrote in one namespace.
type Revision struct {
	ImportID string
	Changes  Items
	// Trimmed is true if retention may have removed some of Changes.
	Trimmed bool
}

// Unreadable stands in Changes for a value that is stored sealed.
const Unreadable = "(sealed)"

// Read is one sight of a namespace.
type Read struct {
	By, Namespace string
	// Since is a revision that was known to be published before the read began.
	Since, Revision int64
	Digest          uint64
}

// LayeredRead is one sight of some namespaces, merged.
type LayeredRead struct {
	By string
	// App and Envs are what was asked for, and Items what came, in order. They may all be left out.
	App   string
	Envs  []string
	Items []events.ResolvedItem
	// Layers are in the order in which they are merged.
	Layers []events.NamespaceRef
	// Rollouts are the imports whose changes it says that it has. Ended were known to be over before it began.
	Rollouts, Ended []string
	// Since holds revisions that were known to be published before the read began.
	Since  map[string]int64
	Digest uint64
}

// Export is one file of all the published items.
type Export struct {
	Name string
	// Since holds revisions that were known to be published before the request.
	Since   map[string]int64
	Digests map[string]uint64
	// Rows are in the file, and Claimed are those that Sluice said were.
	Rows, Claimed, MaxRows int
	Truncated              bool
}

// Announcement is a config-changed event.
type Announcement struct {
	events.ConfigChanged
	EventID string
	// Readable is the namespace's published revision just after the event arrived.
	Readable int64
}

// Completion says how an import or a task ended.
type Completion struct {
	ID     string
	Status events.Status
}
