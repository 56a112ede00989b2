package events

import (
	"cmp"
	"slices"
	"time"
)

// Release says when a change goes out, and in which steps. The zero value is now, to everyone.
type Release struct {
	Instances string `json:"instances,omitempty" query:"instances" doc:"The instances that get it first, with commas between their names"`
	Rollout   string `json:"rollout,omitempty" query:"rollout" doc:"The shares of instances that get it next, such as 10%,50%"`
	Bake      string `json:"bake,omitempty" query:"bake" doc:"How long each step must be healthy, such as 10m. Without it, a person advances"`
	At        string `json:"at,omitempty" query:"at" doc:"When to go ahead, in RFC 3339"`
}

// Gradual reports whether the change goes out in steps.
func (r Release) Gradual() bool { return r.Instances != "" || r.Rollout != "" }

// With returns the release once another has replaced its steps, its bake time and its time, as far as it has those.
func (r Release) With(other Release) Release {
	if other.Gradual() {
		r.Instances, r.Rollout = other.Instances, other.Rollout
	}
	r.Bake, r.At = cmp.Or(other.Bake, r.Bake), cmp.Or(other.At, r.At)
	return r
}

// Rollout is how far a change that goes out in steps has come.
type Rollout struct {
	Steps []string `json:"steps" doc:"Each is some instances' names or a share. The last step, everyone, is not among them"`
	Step  int      `json:"step" doc:"The latest that has begun, from 1; 0 before the first"`

	Instances int `json:"instances" doc:"How many are listed that it could reach"`
	Chosen    int `json:"chosen" doc:"How many of those the step includes"`
	PickedUp  int `json:"pickedUp" doc:"How many of those run the change"`

	BakeSecondsLeft *int    `json:"bakeSecondsLeft,omitempty" doc:"Absent if the step waits for a person"`
	Paused          string  `json:"paused,omitempty" doc:"Why the step cannot go on"`
	PausedCode      string  `json:"pausedCode,omitempty"`
	Checks          []Check `json:"checks" doc:"Those that cover it"`
}

// Check is the latest result of a health check.
type Check struct {
	Name  string     `json:"name"`
	State CheckState `json:"state" enum:"passing,failed,unknown"`
	Time  time.Time  `json:"time"`
}

// CheckState is what a check's query gave.
type CheckState string

// The states of a check. It is unknown if Prometheus gave no whole answer.
const (
	CheckPassing CheckState = "passing"
	CheckFailed  CheckState = "failed"
	CheckUnknown CheckState = "unknown"
)

// A resolved read lists a rollout as a layer of RolloutApp, whose env is the import's id. It is at RolloutHeld while the caller
// has the change, and at RolloutOver in the answer that ends that. So even an abort is a later revision of something.
const (
	RolloutApp  = "sluice:rollout"
	RolloutHeld = 1
	RolloutOver = 2
)

// HeaderRollouts lets a read of one namespace take part in rollouts. It has the ids of those that the caller runs, or NoRollouts.
// With SkipRollouts, any read gets the published values.
const (
	HeaderRollouts = "Sluice-Rollouts"
	NoRollouts     = "none"
	SkipRollouts   = "skip"
)

// RolloutLayers returns the layers that stand for the rollouts which a caller has now, and those which it had before.
func RolloutLayers(now, before []string) (layers []NamespaceRef) {
	for _, id := range now {
		layers = append(layers, NamespaceRef{App: RolloutApp, Env: id, Revision: RolloutHeld})
	}
	for _, id := range before {
		if !slices.Contains(now, id) {
			layers = append(layers, NamespaceRef{App: RolloutApp, Env: id, Revision: RolloutOver})
		}
	}
	return layers
}
