package events

import "time"

// Mask stands for a secret in files. Importing it keeps the stored secret.
const Mask = "******"

// The actions of a Change and of an imported row.
const (
	ActionSet    = "set"
	ActionDelete = "delete"
)

// NamespaceRef is a namespace at a revision.
type NamespaceRef struct {
	App      string `json:"app"`
	Env      string `json:"env"`
	Revision int64  `json:"revision"`
	Retired  bool   `json:"retired,omitempty" doc:"Only in the list of namespaces"`
}

// Namespace holds the items of one revision, in key order.
type Namespace struct {
	NamespaceRef
	Items      []Item `json:"items"`
	NextCursor string `json:"nextCursor,omitempty"`
	// Since, unless it is 0, says that Items holds only what has changed since that revision, deletions included.
	Since int64 `json:"since,omitempty" doc:"Set if items holds only what has changed since this revision, deletions included"`
	// Stale is set by the client, from HeaderStale.
	Stale bool `json:"-"`
	// Rollouts is set only for a caller that sends HeaderRollouts.
	Rollouts []string `json:"rollouts,omitempty" doc:"The imports whose changes the items have ahead of their publishing"`
}

// Form is how a value was written. It is empty for text.
type Form string

// The forms. The value of the last three is empty.
const (
	// FormPlain had no quotes in YAML, JSON or TOML, and so may be a number or a boolean.
	FormPlain Form = "plain"
	// FormVariable is from an env file, and its key is the variable's exact name.
	FormVariable Form = "variable"
	// FormFile is a whole document, and its key is the file's name.
	FormFile      Form = "file"
	FormNull      Form = "null"
	FormEmptyList Form = "emptyList"
	FormEmptyMap  Form = "emptyMap"
)

// Item is one version of a key. Value is nil when it is Masked or Deleted.
type Item struct {
	Key         string  `json:"key"`
	Value       *string `json:"value,omitempty"`
	Masked      bool    `json:"masked,omitempty"`
	Deleted     bool    `json:"deleted,omitempty"`
	Description string  `json:"description"`
	HotReload   bool    `json:"hotReload"`
	Secret      bool    `json:"secret"`
	Version     int64   `json:"version" doc:"The revision that last changed the item"`
	ImportID    string  `json:"importId"`
	Form        Form    `json:"form,omitempty" doc:"plain, variable, file, null, emptyList or emptyMap; absent for text"`
	Position    string  `json:"position,omitempty" doc:"Its place in its file. A namespace's positions sort as text"`
	// Warning is set only in the answer to an edit.
	Warning string `json:"warning,omitempty" doc:"Where an edit did other than it was asked, why; or that it made a namespace"`
	// Effects is set only in the answer to an edit. It is a pointer so that Items can be compared with ==.
	Effects *[]Effect `json:"effects,omitempty" doc:"What an edit means for what applications receive"`
	// Stale is set by the client, from HeaderStale, on an item that was read by itself.
	Stale bool `json:"-"`
}

// Version is an entry in an item's history.
type Version struct {
	Item
	Operator  string    `json:"operator"`
	CreatedAt time.Time `json:"createdAt"`
	Author    string    `json:"author,omitempty" doc:"Who wrote the change. The operator is who asked to publish it"`
	Reason    string    `json:"reason,omitempty"`
	// Approvers is nil if there are none. It is a pointer so that Versions can be compared with ==.
	Approvers    *[]string    `json:"approvers,omitempty"`
	Emergency    string       `json:"emergency,omitempty" doc:"The reason for which the last approver passed it without its approvals"`
	SecretChange SecretChange `json:"secretChange,omitempty" enum:"kept,replaced,emptied" doc:"Set if it updated a secret"`
}

// Edit sets one item. A nil attribute stays as stored.
type Edit struct {
	Value       string  `json:"value"`
	Description *string `json:"description,omitempty"`
	HotReload   *bool   `json:"hotReload,omitempty"`
	Secret      *bool   `json:"secret,omitempty"`
}

// ConfigChanged is the data of a config-changed event: one published revision.
type ConfigChanged struct {
	NamespaceRef
	ImportID string `json:"importId"`
	// ChangesIncluded is false when the changes are too large or hold a secret.
	ChangesIncluded bool     `json:"changesIncluded"`
	Changes         []Change `json:"changes"`
}

// Change is what a revision did to one key. Value is nil for a delete.
type Change struct {
	Key       string  `json:"key"`
	Action    string  `json:"action"`
	Value     *string `json:"value,omitempty"`
	HotReload bool    `json:"hotReload"`
}

// Match is an item that a search found.
type Match struct {
	App string `json:"app"`
	Env string `json:"env"`
	Item
}

// Comparison is one key in two envs or revisions of an app. A side that lacks the key is nil.
type Comparison struct {
	Key   string `json:"key"`
	Left  *Item  `json:"left,omitempty"`
	Right *Item  `json:"right,omitempty"`
	Same  bool   `json:"same" doc:"Never true of a secret, unless both sides are one version"`
}
