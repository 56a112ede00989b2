package model

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sluice/sluice/pkg/events"
)

// MaxRollouts bounds those that are under way at once.
const MaxRollouts = 100

// Rollout is how far an import's steps have come. It changes only under the import's guard.
type Rollout struct {
	// Step counts from 1, and began at StepAt.
	Step   int       `json:"step"`
	StepAt time.Time `json:"stepAt"`
	// Over is true once no instance is given the change ahead of the others any more.
	Over bool `json:"over,omitempty"`

	// Listed counts the instances that it could reach, Chosen those in the step, and PickedUp those of them that run the change.
	Listed   int `json:"listed"`
	Chosen   int `json:"chosen"`
	PickedUp int `json:"pickedUp"`
	// Ready is true if the step's instances were there, and ran the change, when that could last be told.
	Ready bool `json:"ready,omitempty"`
	// Stuck says what is wrong with the instances, and Blind why a check has no result.
	Stuck  Message        `json:"stuck,omitzero"`
	Blind  Message        `json:"blind,omitzero"`
	Checks []events.Check `json:"checks,omitempty"`
	// Baked is for how long the step has been seen healthy. HealthyAt is the latest look, unless it was not healthy then.
	Baked     time.Duration `json:"baked,omitempty"`
	HealthyAt time.Time     `json:"healthyAt,omitzero"`
}

// Paused says why the step cannot go on, or is empty.
func (r *Rollout) Paused() Message {
	if r.Blind.Text != "" {
		return r.Blind
	}
	return r.Stuck
}

// Rolling reports whether some instances are given the import's changes, which are not published yet.
func (i *Import) Rolling() bool { return i.Rollout != nil && !i.Rollout.Over }

// Cohort is the instances that one step of a rollout includes. It goes by name alone, so an instance that reads
// several namespaces, from any readers, has all of the change or none. It never changes, and is stored as JSON.
type Cohort struct {
	ImportID string `json:"importId"`
	// An instance is included if its Rank is below Percent, unless it is among the sorted exceptions In and Out.
	Percent float64  `json:"percent,omitempty"`
	In      []string `json:"in,omitempty"`
	Out     []string `json:"out,omitempty"`

	// Counts has how many instances of each app it included when it was chosen.
	Counts map[string]int `json:"counts,omitempty"`
	// Readers are the apps and envs of all the instances that the rollout has met.
	Readers []Name `json:"readers,omitempty"`
	// Spring is true if any of those is Spring's, which is listed only for a while after a refresh.
	Spring bool `json:"spring,omitempty"`
}

// Rank places an instance between 0 and 100. Each import has an order of its own, so the same ones do not always go first.
func (c *Cohort) Rank(instance string) float64 {
	hash := sha256.Sum256([]byte(c.ImportID + instance))
	return 100 * float64(binary.BigEndian.Uint32(hash[:])) / (1 << 32)
}

// Includes reports whether an instance has the change.
func (c *Cohort) Includes(instance string) bool {
	_, in := slices.BinarySearch(c.In, instance)
	_, out := slices.BinarySearch(c.Out, instance)
	return in || (!out && c.Rank(instance) < c.Percent)
}

// Overlay is what rollouts lay over a namespace. Only a reader's namespaces have one.
type Overlay struct {
	// Moves counts the steps and the endings of all rollouts that the namespace has had.
	Moves int64
	// Cohorts are those of the rollouts that are under way, or nil. It is a pointer so that namespaces can be compared.
	Cohorts *[]*Cohort
	// Held has the ids of those that one instance has, with commas between them.
	Held string
}

// Exists reports whether the namespace has been published, or is given to an instance ahead of that.
func (n Namespace) Exists() bool { return n.Revision > 0 || n.Overlay.Held != "" }

// SeenBy returns namespaces as an instance has them. With no name, it has no rollout. It changes nothing that it is given.
func SeenBy(instance string, namespaces []Namespace) []Namespace {
	if !slices.ContainsFunc(namespaces, func(ns Namespace) bool { return ns.Overlay.Cohorts != nil }) {
		return namespaces
	}
	instance, namespaces = InstanceName(instance), slices.Clone(namespaces)
	for i := range namespaces {
		if overlay := &namespaces[i].Overlay; overlay.Cohorts != nil {
			overlay.Held = heldBy(instance, *overlay.Cohorts)
		}
	}
	return namespaces
}

func heldBy(instance string, cohorts []*Cohort) string {
	var ids []string
	for _, cohort := range cohorts {
		if instance != "" && cohort.Includes(instance) {
			ids = append(ids, cohort.ImportID)
		}
	}
	return strings.Join(ids, ",")
}

// RolloutsIn returns, in order, the ids of the rollouts that an instance has in any of some namespaces.
func RolloutsIn(namespaces ...Namespace) (ids []string) {
	for _, ns := range namespaces {
		ids = append(ids, SplitList(ns.Overlay.Held)...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// SplitList returns the words between a text's commas, which are none if it is empty.
func SplitList(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, ",")
}

// InstanceName returns what a caller calls itself as it is listed, and as rollouts know it.
func InstanceName(text string) string { return Printable(text, 128) }

// Printable cuts a caller's text to a length, and drops what is not UTF-8 or does not print.
func Printable(text string, bytes int) string {
	keep := func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return -1
	}
	return strings.Map(keep, strings.ToValidUTF8(text[:min(len(text), bytes)], ""))
}
