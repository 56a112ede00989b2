package events

// Instance is a running copy of an application, and what it reads.
type Instance struct {
	Name      string   `json:"name" doc:"Its Sluice-Instance header, or else its address"`
	Principal string   `json:"principal"`
	Client    string   `json:"client" doc:"The protocol that it speaks, such as api, spring or apollo"`
	App       string   `json:"app"`
	Envs      []string `json:"envs"`
}

// NamespaceInstance is an instance that follows a namespace, by itself or as a layer.
type NamespaceInstance struct {
	Instance
	Revision int64 `json:"revision" doc:"The revision of the namespace that it runs; 0 if it has none yet"`
	Current  bool  `json:"current" doc:"Whether that is the published revision"`
	// Rollouts are only those that are under way.
	Rollouts []string `json:"rollouts,omitempty" doc:"The imports whose changes it runs ahead of their publishing"`
}

// NamespaceInstances is a page of a namespace's instances, in name order. The counts are of all pages.
type NamespaceInstances struct {
	NamespaceRef
	Current int `json:"current"`
	Behind  int `json:"behind"`
	Page[NamespaceInstance]
}

// ImportInstance is an instance that follows a namespace that an import has changed.
type ImportInstance struct {
	Instance
	PickedUp bool `json:"pickedUp" doc:"Whether it runs the import's revision, or a later one, in each of them that it follows"`
	// Waits is true of an instance that is right not to have the change.
	Waits bool `json:"waits,omitempty" doc:"The import is a rollout whose steps have not reached it"`
}

// ImportInstances is a page of an import's instances, in name order. The counts are of all pages.
type ImportInstances struct {
	PickedUp int `json:"pickedUp"`
	Behind   int `json:"behind" doc:"Includes those that wait"`
	Page[ImportInstance]
}
