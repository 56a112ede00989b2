package events

import "time"

// AuditRecord says who did what. It never holds a value. A field that does not apply is empty.
type AuditRecord struct {
	Time      time.Time `json:"time"`
	Principal string    `json:"principal" doc:"Empty on a record of the settings"`
	Action    string    `json:"action" doc:"Such as change, approve, reveal or refusal. More may be added"`
	App       string    `json:"app"`
	Env       string    `json:"env"`
	Key       string    `json:"key"`
	Revision  int64     `json:"revision,omitempty"`
	Ref       string    `json:"ref,omitempty" doc:"The id of an import or an export task"`
	Detail    string    `json:"detail,omitempty"`
}

// Access says who may do what in a namespace.
type Access struct {
	App        string   `json:"app"`
	Env        string   `json:"env"`
	Approvals  int      `json:"approvals" doc:"How many a change needs; 0 if the namespace is not protected"`
	Principals []Holder `json:"principals"`
}

// Holder is a principal who may do something in a namespace, or change what lies beneath it.
type Holder struct {
	Name          string    `json:"name"`
	Admin         bool      `json:"admin,omitempty"`
	Allow         []string  `json:"allow" doc:"Of read, propose, write, approve, reveal and audit"`
	WritesBeneath []string  `json:"writesBeneath,omitempty" doc:"The lower layers, as app/env, in which it may write"`
	WaysIn        []string  `json:"waysIn,omitempty" doc:"Its tokens, sign-ins, event sources and Apollo keys"`
	Person        string    `json:"person,omitempty"`
	Expires       time.Time `json:"expires,omitzero" required:"false"`
}

// Reach says what a change to a namespace needs, and who gets it beside its own app and env.
type Reach struct {
	Approvals  int  `json:"approvals" doc:"How many a change needs; 0 if the namespace is not protected"`
	EveryApp   bool `json:"everyApp" doc:"It lies beneath every app that states no includes"`
	IncludedBy int  `json:"includedBy" doc:"How many other apps include it by name"`
	EveryEnv   bool `json:"everyEnv"`
}
