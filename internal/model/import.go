package model

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/sluice/sluice/pkg/events"
)

// Kinds are all the kinds of import.
var Kinds = []events.Kind{
	events.KindFile, events.KindEvent, events.KindEdit, events.KindRetry, events.KindRollback, events.KindPromotion,
	events.KindRestoration, events.KindReplacement, events.KindRetirement,
}

// Statuses are all those of an import.
var Statuses = []events.Status{
	events.Pending, events.Running, events.Previewed, events.Proposed, events.Scheduled, events.Rolling,
	events.Success, events.Partial, events.Failed, events.Cancelled,
}

// Import is an import's record.
type Import struct {
	// Seq is the order in which imports were accepted.
	Seq    int64
	ID     string
	Kind   events.Kind
	Status events.Status
	Phase  events.Phase
	Actor  Actor
	Spec
	Result
	// Batches is how many batches the plan has.
	Batches                        int
	CreatedAt, PhaseAt, FinishedAt time.Time
	// Deferred tells the store that the import is to wait for room in its principal's queue.
	Deferred bool
	// Large is true of an import that waits its turn for memory.
	Large bool
	// Epoch is that of its latest lease, and Now is the database's clock. Both are from when the record was read.
	Epoch int64
	Now   time.Time
}

// Spec is what was asked for.
type Spec struct {
	Options     events.ImportOptions `json:"options"`
	Input       Input                `json:"input"`
	FileName    string               `json:"fileName,omitempty"`
	ParentID    string               `json:"parentId,omitempty"`
	Request     *events.Request      `json:"request,omitempty"`
	TraceParent string               `json:"traceparent,omitempty"`
	// Authors had a hand in the rows before the Actor: theirs is the import that was applied or retried.
	Authors []Actor `json:"authors,omitempty"`
	// Proposal is set once the import has needed approval.
	Proposal *Proposal `json:"proposal,omitempty"`
	// Held is set once a preview, a proposal or a schedule is to be planned again.
	Held *Held `json:"held,omitempty"`
	// Scheduled is set once the import has waited for its time.
	Scheduled *Scheduled `json:"scheduled,omitempty"`
	// Rollout is set once its first step has begun. RefreshedAt is when it last had Spring's applications read again.
	Rollout     *Rollout  `json:"rollout,omitempty"`
	RefreshedAt time.Time `json:"refreshedAt,omitzero"`
	// Key is the one that an edit changes.
	Key string `json:"key,omitempty"`
	// AsOf is set on the retry of an import that ended before it had a plan, to that moment. What has changed since is a conflict.
	AsOf time.Time `json:"asOf,omitzero"`
	// CopiedFrom is set on the retry of a promotion, to the namespace that its rows came from.
	CopiedFrom *Name `json:"copiedFrom,omitempty"`
	// RetriesRollbackOf is set on the retry of a rollback, to the import that it undoes.
	RetriesRollbackOf string `json:"retriesRollbackOf,omitempty"`
	// Fingerprint tells a repeated request from another one under the same key.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Held is the plan that an import's author saw.
type Held struct {
	Plan     string        `json:"plan"`
	Counts   events.Counts `json:"counts"`
	Warnings []Message     `json:"warnings,omitempty"`
}

// Scheduled is what an import may publish when its time comes.
type Scheduled struct {
	Plan   string        `json:"plan"`
	Counts events.Counts `json:"counts"`
	// Due is that time, in Unix milliseconds, for the database to compare.
	Due int64 `json:"due"`
}

// Hold sets the import's plan aside, so that it is planned again. The first plan that it held stays the one that counts.
func (i *Import) Hold() {
	if i.Held == nil {
		i.Held = &Held{Plan: i.Plan, Counts: i.Counts, Warnings: i.Warnings()}
	}
	i.Plan = ""
}

// Input says where an import's rows are. It has the name of one source, with what that source needs to find them.
// It is empty if the request was refused before they were stored. Ingest's package source makes and reads it.
type Input map[string]json.RawMessage

// Result is what has come of an import so far.
type Result struct {
	Counts events.Counts     `json:"counts"`
	Errors []events.RowError `json:"errors,omitempty"`
	Remarks
	// Plan is the key of the plan's blob, once there is one.
	Plan string `json:"plan,omitempty"`
	// Same counts the planned updates that will turn out to change nothing. Nobody is told until they are published.
	Same int `json:"same,omitempty"`
	// Linked rows depend on one another, so one failed batch stops them all.
	Linked bool `json:"linked,omitempty"`
	// Scoped is true if every row lies in one of the import's recorded namespaces.
	// Otherwise grants on those namespaces are not enough to see it.
	Scoped bool `json:"scoped,omitempty"`
	// Effects are found for a plan that a person is to look at.
	Effects []Effect `json:"effects,omitempty"`
	// Reach is the layers.Includes.Fingerprint of its namespaces when it passed a gate that has rules.
	Reach string `json:"reach,omitempty"`
	// NotCompared counts the updates of a preview that only type over a secret, which their author may not compare.
	NotCompared int `json:"notCompared,omitempty"`
	// Dropped are the ids of the namespaces that the import's set no longer holds. Emptied are those of them that it retires.
	Dropped []int64 `json:"dropped,omitempty"`
	Emptied []int64 `json:"emptied,omitempty"`
	// Ending is the status that the import gets once it has been swept.
	Ending events.Status `json:"ending,omitempty"`
}

// Withdraw recounts the planned changes as not applied.
func (r *Result) Withdraw() {
	c := &r.Counts
	c.NotApplied += c.Changed()
	c.Added, c.Updated, c.Deleted, c.Pruned = 0, 0, 0, 0
}

// CountSame recounts the updates that have changed nothing, as they are published.
func (r *Result) CountSame() {
	r.Counts.Updated -= r.Same
	r.Counts.Unchanged += r.Same
}

// Published reports whether the import's changes became visible.
func (i *Import) Published() bool { return i.Status == events.Success || i.Status == events.Partial }

// Undecided reports whether the import is a plan that waits for a person: a preview or a proposal.
func (i *Import) Undecided() bool { return i.Status == events.Previewed || i.Status == events.Proposed }

// SetAside reports whether the import is a plan that holds nothing, and may yet be published.
func (i *Import) SetAside() bool { return i.Undecided() || i.Status.Unfinished() }

// Replanned reports whether the import has been set aside after its namespaces were recorded, and so has them already.
func (i *Import) Replanned() bool { return i.Proposal != nil || i.Scheduled != nil }

// PromotedFrom returns the namespace that the import's rows were copied from, or nil.
func (i *Import) PromotedFrom() *Name {
	var p events.KeyPromotion
	if json.Unmarshal(i.Input[string(events.KindPromotion)], &p) == nil {
		return &Name{App: p.App, Env: p.From}
	}
	return i.CopiedFrom
}

// Retires reports whether the import is a retirement, or the retry of one.
func (i *Import) Retires() bool { return i.Input[string(events.KindRetirement)] != nil }

// Retiring reports whether the import retires one of its namespaces.
func (i *Import) Retiring(ns Namespace) bool { return i.Retires() || slices.Contains(i.Emptied, ns.ID) }

// OpenTo reports whether grants on an import's namespaces are enough for someone to see it. Until those are known, or
// if some rows lie outside them, it is its operator's and its author's alone. But a team must see what was published to it.
func (i *Import) OpenTo(name string) bool { return i.Scoped || i.Published() || i.IsOwn(name) }

// IsOwn reports whether someone is an import's operator or its author.
func (i *Import) IsOwn(name string) bool { return name == i.Actor.Name || name == i.AuthorName() }

// Contributors returns everyone who wrote, applied or retried an import's rows, the author first and the operator last.
func (i *Import) Contributors() []Actor {
	all := slices.Clone(i.Authors)
	// Two actors of one name may have different aliases, and each of those counts.
	if !slices.ContainsFunc(all, i.Actor.Equal) {
		all = append(all, i.Actor)
	}
	return all
}

// AuthorName returns who wrote the import's rows.
func (i *Import) AuthorName() string { return i.Contributors()[0].Name }

// Undoes returns the id of the import that this one rolls back, or "".
func (i *Import) Undoes() string {
	if i.Kind == events.KindRollback {
		return i.ParentID
	}
	return i.RetriesRollbackOf
}

// InPhaseFor is how long the import had been in its phase when its record was read.
func (i *Import) InPhaseFor() time.Duration { return i.Now.Sub(i.PhaseAt) }

// Member is one of an import's namespaces, at the revision that the import builds on.
type Member struct {
	Namespace
	// Named is false for a namespace that rows only depend on.
	Named bool
	// Published is true if the import wrote the next revision.
	Published bool
}

// Standing is where an import stands, beyond its own record.
type Standing struct {
	// Named are the first of the namespaces that its rows name.
	Named []Member
	// NamedCount is how many there are in all.
	NamedCount int
	// BlockedBy is the id of the import that it waits for, if any.
	BlockedBy string
	// Accounted counts its batches in the ledger, while it is staged or swept.
	Accounted int
}

// Named returns the namespaces that an import's rows name.
func Named(members []Member) (namespaces []Namespace) {
	for _, m := range members {
		if m.Named {
			namespaces = append(namespaces, m.Namespace)
		}
	}
	return namespaces
}
