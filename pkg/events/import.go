package events

import (
	"time"
)

// Status is the state of an import or of an export task.
type Status string

// The statuses. Only imports are ever Previewed, Proposed, Scheduled, Rolling or Partial.
const (
	Pending   Status = "PENDING"
	Running   Status = "RUNNING"
	Previewed Status = "PREVIEWED"
	Proposed  Status = "PROPOSED"
	Scheduled Status = "SCHEDULED"
	Rolling   Status = "ROLLING"
	Success   Status = "SUCCESS"
	Partial   Status = "PARTIAL"
	Failed    Status = "FAILED"
	Cancelled Status = "CANCELLED"
)

// Settled reports whether nothing more will happen until someone acts, or the time of a schedule or a step comes.
func (s Status) Settled() bool { return s != Pending && s != Running }

// Unfinished reports whether an import has settled on its way to being published.
func (s Status) Unfinished() bool { return s == Scheduled || s == Rolling }

// Kind says where an import's rows came from.
type Kind string

// The kinds of import.
const (
	KindFile      Kind = "file"
	KindEvent     Kind = "event"
	KindEdit      Kind = "edit"
	KindRetry     Kind = "retry"
	KindRollback  Kind = "rollback"
	KindPromotion Kind = "promotion"

	KindRestoration Kind = "restoration"
	KindReplacement Kind = "replacement"
	KindRetirement  Kind = "retirement"
)

// Phase is how far along the pipeline an import is.
type Phase string

// The phases, in order. Most imports skip some.
const (
	PhaseValidating Phase = "validating"
	PhaseWaiting    Phase = "waiting"
	PhasePlanning   Phase = "planning"
	PhaseStaging    Phase = "staging"
	PhaseSweeping   Phase = "sweeping"
	PhaseDone       Phase = "done"
)

// What an import does with a row that would change a key that exists.
const (
	OnExistingOverwrite = "overwrite"
	OnExistingSkip      = "skip"
	OnExistingFail      = "fail"
)

// ImportOptions are the choices that a sender makes. The zero value is an atomic import.
type ImportOptions struct {
	Partial     bool   `json:"partial,omitempty" query:"partial" doc:"Publish the valid rows even if others fail"`
	DryRun      bool   `json:"dryRun,omitempty" query:"dryRun" doc:"Preview only"`
	Prune       bool   `json:"prune,omitempty" query:"prune" doc:"Delete keys that the file lacks, in the namespaces that it names"`
	OnExisting  string `json:"onExisting,omitempty" query:"onExisting" doc:"overwrite (the default), skip or fail"`
	Force       bool   `json:"force,omitempty" query:"force" doc:"Overwrite newer items, empty secrets, or cut applications off"`
	App         string `json:"app,omitempty" query:"app" doc:"The app of rows that name none"`
	Env         string `json:"env,omitempty" query:"env" doc:"The env of rows that name none"`
	Sheet       string `json:"sheet,omitempty" query:"sheet" doc:"Import only this sheet"`
	Encoding    string `json:"encoding,omitempty" query:"encoding" doc:"The encoding of a text file, such as gbk"`
	CallbackURL string `json:"callbackUrl,omitempty" query:"callbackUrl" doc:"Receives the completion event"`
	Format      string `json:"format,omitempty" query:"format" doc:"Such as csv, yaml, toml, file, spring or nacos"`
	Profiles    string `json:"profiles,omitempty" query:"profiles" doc:"Spring profiles that end files' names, with commas between them"`
	Set         string `json:"set,omitempty" query:"set" doc:"Names a folder, so that prune retires the namespaces that it no longer holds"`
	Reason      string `json:"reason,omitempty" query:"reason" doc:"Why the change is made, in at most 1,000 characters"`
	Release
}

// Counts give every row exactly one outcome: all but Pruned add up to Total.
type Counts struct {
	Total      int `json:"total"`
	Added      int `json:"added"`
	Updated    int `json:"updated"`
	Deleted    int `json:"deleted"`
	Unchanged  int `json:"unchanged"`
	Skipped    int `json:"skipped"`
	NotApplied int `json:"notApplied"`
	Failed     int `json:"failed"`
	Pruned     int `json:"pruned"`
	// NotCompared is only in a preview of config files. Applying it updates those that differ.
	NotCompared int `json:"notCompared,omitempty" doc:"Secrets whose values the author may not compare, for want of the reveal grant"`
}

// Changed is the number of rows that add, update or delete an item.
func (c Counts) Changed() int { return c.Added + c.Updated + c.Deleted }

// RowError is one reason why a row, or with Row 0 the whole input, failed.
// Code is stable, and Params holds what Message was built from, for translators.
type RowError struct {
	Sheet   string            `json:"sheet,omitempty"`
	Row     int               `json:"row"`
	App     string            `json:"app"`
	Env     string            `json:"env"`
	Key     string            `json:"key"`
	Field   string            `json:"field"`
	Code    string            `json:"code"`
	Message string            `json:"message"`
	Params  map[string]string `json:"params,omitempty"`
}

// Shown is how many namespaces and errors an Import carries.
const Shown = 100

// Import is one recorded attempt to change configuration. It is also the data
// of an import-completed and of an import-proposed event.
type Import struct {
	ID           string         `json:"id"`
	Kind         Kind           `json:"kind"`
	Status       Status         `json:"status"`
	Phase        Phase          `json:"phase"`
	Operator     string         `json:"operator"`
	FileName     string         `json:"fileName,omitempty"`
	Key          string         `json:"key,omitempty" doc:"The key or the list that an edit is of"`
	Options      ImportOptions  `json:"options"`
	Progress     int            `json:"progress"`
	BlockedBy    string         `json:"blockedBy,omitempty" doc:"The import that this one waits for"`
	ParentID     string         `json:"parentId,omitempty" doc:"The import that this one retries or rolls back"`
	Counts       Counts         `json:"counts"`
	Namespaces   []NamespaceRef `json:"namespaces" doc:"The first 100"`
	Errors       []RowError     `json:"errors" doc:"The first 100"`
	Warnings     []string       `json:"warnings"`
	ErrorMessage string         `json:"errorMessage,omitempty"`
	Request      *Request       `json:"request,omitempty"`
	CreatedAt    time.Time      `json:"createdAt"`
	FinishedAt   *time.Time     `json:"finishedAt,omitempty"`

	NamespaceCount int       `json:"namespaceCount,omitempty" doc:"How many namespaces the rows name"`
	Reason         string    `json:"reason,omitempty"`
	Author         string    `json:"author,omitempty" doc:"Who wrote the rows. The operator is who asked to publish them"`
	Approvers      []string  `json:"approvers,omitempty"`
	Emergency      string    `json:"emergency,omitempty" doc:"The reason for which an admin passed it without its approvals"`
	Proposal       *Proposal `json:"proposal,omitempty" doc:"Set once the import has needed approval"`
	Asked          *Asked    `json:"asked,omitempty" doc:"Only on an import that is read by itself"`

	RolledBackBy     string `json:"rolledBackBy,omitempty" doc:"The import that has undone this one"`
	RolledBackInPart bool   `json:"rolledBackInPart,omitempty" doc:"That import left some of this one's keys as they were"`

	ScheduledAt *time.Time `json:"scheduledAt,omitempty" doc:"When it is to go ahead, in the zone that was given"`
	Rollout     *Rollout   `json:"rollout,omitempty" doc:"Set if it goes out in steps"`

	NewNamespaces     []NamespaceRef `json:"newNamespaces,omitempty" doc:"The first 100 that it has created or, undecided, would create"`
	NewNamespaceCount int            `json:"newNamespaceCount,omitempty"`

	WarningCodes []string `json:"warningCodes,omitempty" doc:"The code of each warning, whatever its language"`
	ErrorCode    string   `json:"errorCode,omitempty" doc:"The code of errorMessage"`

	Effects []Effect `json:"effects,omitempty" doc:"Only on a preview or a proposal that is read by itself, or that an edit has made"`
}

// Diff is one change that an import made or would make.
type Diff struct {
	App     string `json:"app"`
	Env     string `json:"env"`
	Key     string `json:"key"`
	Outcome string `json:"outcome" enum:"added,updated,deleted,pruned"`
	Old     *Item  `json:"old,omitempty"`
	New     *Item  `json:"new,omitempty"`
	// KeepsSecret is known only until the import is published.
	KeepsSecret  bool         `json:"keepsSecret,omitempty" doc:"The row says ******, so the stored secret stays"`
	SecretChange SecretChange `json:"secretChange,omitempty" enum:"kept,replaced,emptied" doc:"Set if a secret is updated"`
}

// SecretChange is what an update does to a secret's value, which it tells without showing it.
type SecretChange string

// The changes to a secret.
const (
	SecretKept     SecretChange = "kept"
	SecretReplaced SecretChange = "replaced"
	SecretEmptied  SecretChange = "emptied"
)

// Promotion asks for a preview of copying an app from one env to another.
type Promotion struct {
	App        string `json:"app"`
	From       string `json:"from"`
	To         string `json:"to"`
	OnExisting string `json:"onExisting,omitempty"`
}

// ImportRequested is the data of an import-requested event. It has Items or File.
type ImportRequested struct {
	ImportOptions
	Items []RequestedItem `json:"items,omitempty"`
	// File is a key in the blob store's inbox.
	File string `json:"file,omitempty"`
}

// RequestedItem is one row of an ImportRequested. A nil attribute stays as stored.
type RequestedItem struct {
	App         string   `json:"app,omitempty"`
	Env         string   `json:"env,omitempty"`
	Key         string   `json:"key"`
	Value       string   `json:"value"`
	Description *string  `json:"description,omitempty"`
	HotReload   *bool    `json:"hotReload,omitempty"`
	Secret      *bool    `json:"secret,omitempty"`
	Action      string   `json:"action,omitempty"`
	DependsOn   []string `json:"dependsOn,omitempty"`
	Version     *int64   `json:"version,omitempty"`
}

// KeyPromotion is a Promotion that may choose its keys.
type KeyPromotion struct {
	Promotion
	Keys []string `json:"keys,omitempty" minItems:"1" maxItems:"1000" doc:"Only these keys"`
}

// Restoration asks for a preview of putting namespaces back as they were. It has To or Revision.
type Restoration struct {
	To       string `json:"to,omitempty" doc:"The moment: RFC 3339, or an age such as 2h"`
	Revision int64  `json:"revision,omitempty" minimum:"1" doc:"A revision of the one namespace that app and env name"`
	App      string `json:"app,omitempty" doc:"A pattern, in which * stands for any text; by default every app"`
	Env      string `json:"env,omitempty" doc:"The same, for envs"`
	Partial  bool   `json:"partial,omitempty" doc:"Leave out the namespaces whose history is gone, and rows that fail"`
}

// Replacement asks for a preview of changing a text in every value that holds it, in the same case.
type Replacement struct {
	Old     string `json:"old" minLength:"1" maxLength:"4096"`
	New     string `json:"new" maxLength:"4096"`
	App     string `json:"app,omitempty" doc:"A pattern, in which * stands for any text; by default every app"`
	Env     string `json:"env,omitempty" doc:"The same, for envs"`
	Key     string `json:"key,omitempty" maxLength:"255" doc:"The same, for keys"`
	Reveal  bool   `json:"reveal,omitempty" doc:"Change secrets too, where the caller has the reveal grant: whole values or whole fields"`
	Partial bool   `json:"partial,omitempty" doc:"Leave out rows that fail"`
}

// Retirement asks for a preview of deleting an app's items, and taking it off the lists.
type Retirement struct {
	App string `json:"app"`
	Env string `json:"env,omitempty" doc:"Only this env"`
}

// ListEdit asks for a preview of giving a list other elements. Each keeps its descriptions, forms and secrets wherever it moves.
type ListEdit struct {
	App      string        `json:"app"`
	Env      string        `json:"env"`
	Key      string        `json:"key" minLength:"1" maxLength:"255" doc:"The list's name: hosts, for hosts[0]"`
	Revision int64         `json:"revision" minimum:"1" doc:"The revision at which the list was read. It must not have changed since"`
	Elements []ListElement `json:"elements" maxItems:"1000" doc:"The whole list, in its new order"`
}

// ListElement is one element of a ListEdit.
type ListElement struct {
	From   *int              `json:"from,omitempty" minimum:"0" doc:"The index that it had; absent if it is new"`
	Values map[string]string `json:"values,omitempty" doc:"Its new values, by what follows the index in their keys: nothing, or such as .name"`
}

// Asked is the request that an import was made from. One field is set. A replacement's texts may be secrets, so it has none.
type Asked struct {
	Promotion   *KeyPromotion `json:"promotion,omitempty"`
	Restoration *Restoration  `json:"restoration,omitempty"`
	Retirement  *Retirement   `json:"retirement,omitempty"`
}

// Proposal is how far the approval of an import has come.
type Proposal struct {
	Round     int        `json:"round" doc:"Starts at 1, and grows each time that the import needs approving again"`
	Needed    int        `json:"needed" doc:"How many people must approve"`
	Approvals []Approval `json:"approvals"`
}

// Approval is one person's consent to a proposal's changes.
type Approval struct {
	Approver  string    `json:"approver"`
	Comment   string    `json:"comment,omitempty"`
	Emergency bool      `json:"emergency,omitempty" doc:"An admin passed the gate, and the comment is the reason"`
	Time      time.Time `json:"time"`
}

// Consent asks to approve a proposal.
type Consent struct {
	Comment   string `json:"comment,omitempty"`
	Emergency string `json:"emergency,omitempty" doc:"An admin's reason for publishing without the approvals"`
	Round     int    `json:"round,omitempty" minimum:"0" doc:"The round that was reviewed, by default the first. Any other is refused"`
}

// Rejection asks to turn a proposal down.
type Rejection struct {
	Reason string `json:"reason,omitempty"`
}
