package events

// EffectKind says what an Effect tells.
type EffectKind string

// The kinds of effect.
const (
	// EffectReaches names the apps and envs that read a namespace which changes.
	EffectReaches EffectKind = "reaches"
	// EffectHidden names the higher layers that hide a change from some of them.
	EffectHidden EffectKind = "hidden"
	// EffectFallsBack names the lower layer that a deleted key then comes from.
	EffectFallsBack EffectKind = "fallsBack"
	// EffectReplacesList names the lower layers whose whole list a new element hides.
	EffectReplacesList EffectKind = "replacesList"
	// EffectMore says that the change was too large for all of its effects to be listed.
	EffectMore EffectKind = "more"
)

// Effect is one thing that a change means for what applications receive.
type Effect struct {
	Kind    EffectKind `json:"kind"`
	Message string     `json:"message" doc:"The same, in words"`
	App     string     `json:"app,omitempty"`
	Env     string     `json:"env,omitempty"`
	Key     string     `json:"key,omitempty" doc:"The key that changes, or its list"`
	Names   []string   `json:"names,omitempty" doc:"As app/env, the first that the caller may read of those reached, or of the other layers"`
	Count   int        `json:"count,omitempty" doc:"How many of those there are in all"`
	Value   *string    `json:"value,omitempty" doc:"Up to 200 characters of the value that the key falls back on, unless it is a secret"`
}
