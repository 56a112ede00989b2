package model

import "github.com/sluice/sluice/pkg/events"

// Effect is one thing that a plan means for what applications receive. It holds no value, so that it can be stored.
type Effect struct {
	Kind events.EffectKind `json:"kind"`
	// In and Key are what changes. Key is the list's name, for a change to a list.
	In  Name   `json:"in,omitzero"`
	Key string `json:"key,omitempty"`
	// Names are the first of the apps and envs that are reached, or of the other layers concerned. Count is how many there are.
	Names []Name `json:"names,omitempty"`
	Count int    `json:"count,omitempty"`
	// Stored is true if the value that a key falls back on is one that the plan leaves as it is stored.
	Stored bool `json:"stored,omitempty"`
}
