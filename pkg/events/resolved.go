package events

// The headers of reads that applications make.
const (
	// HeaderStale is "true" on an answer that the server gave from memory while its database was out of reach.
	HeaderStale = "Sluice-Stale"
	// HeaderInstance names the running copy of an application that is asking, such as its host or pod.
	HeaderInstance = "Sluice-Instance"
)

// The names of the layers that are shared.
const (
	// SharedApp holds what all apps share.
	SharedApp = "application"
	// BaseEnv holds what all envs share.
	BaseEnv = "base"
)

// Resolved is an app's configuration in some envs, with its layers merged.
type Resolved struct {
	App  string   `json:"app"`
	Envs []string `json:"envs"`
	// Includes are the apps that its key sluice.include names, if any.
	Includes []string `json:"includes,omitempty" doc:"The apps that sluice.include names, if any"`
	// Layers are those that exist, in the order in which they win: the last is on top. RolloutLayers follow them.
	Layers []NamespaceRef `json:"layers"`
	// Items are in the order of their files, from the top layer down. Those with no position come last, in key order.
	Items []ResolvedItem `json:"items"`
	// Since is the request's If-None-Match, if Items and Deleted hold only what has changed since then.
	Since   string   `json:"since,omitempty" doc:"Set if items and deleted hold only what has changed since this ETag"`
	Deleted []string `json:"deleted,omitempty" doc:"The keys that no layer has any more"`
	// Stale is set by the client, from HeaderStale.
	Stale bool `json:"-"`
}

// ResolvedItem is a key's winning value. It is never masked.
type ResolvedItem struct {
	Key         string `json:"key"`
	Value       string `json:"value"`
	From        string `json:"from" doc:"The layer that the value came from, as app/env"`
	HotReload   bool   `json:"hotReload,omitempty"`
	Secret      bool   `json:"secret,omitempty"`
	Description string `json:"description,omitempty"`
	Form        Form   `json:"form,omitempty" doc:"plain, variable, file, null, emptyList or emptyMap; absent for text"`
	Position    string `json:"position,omitempty" doc:"Its place in its file. A namespace's positions sort as text"`
}

// Layered is a page of what an app gets in one env, for a person to read. Secrets are masked.
type Layered struct {
	// Layers are those that exist, in the order in which they win: the last is on top.
	Layers []NamespaceRef `json:"layers"`
	Page[LayeredItem]
}

// LayeredItem is a key in each layer that has it.
type LayeredItem struct {
	Key    string  `json:"key"`
	Values []Match `json:"values" doc:"The first wins, and overrides the others"`
}
