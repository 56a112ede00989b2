package events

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
	Reveal  bool   `json:"reveal,omitempty" doc:"Change secrets too, where the caller has the reveal grant"`
	Partial bool   `json:"partial,omitempty" doc:"Leave out rows that fail"`
}

// Retirement asks for a preview of deleting an app's items, and taking it off the lists.
type Retirement struct {
	App string `json:"app"`
	Env string `json:"env,omitempty" doc:"Only this env"`
}

// Asked is the request that an import was made from. One field is set. A replacement's texts may be secrets, so it has none.
type Asked struct {
	Promotion   *KeyPromotion `json:"promotion,omitempty"`
	Restoration *Restoration  `json:"restoration,omitempty"`
	Retirement  *Retirement   `json:"retirement,omitempty"`
}
