package model

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/pkg/events"
)

// The limits of a release.
const (
	maxShares    = 10
	maxInstances = 100
	maxBake      = 7 * 24 * time.Hour
	maxAhead     = 366 * 24 * time.Hour
)

// Release is an events.Release that has been read.
type Release struct {
	// Steps leave out the last, which is everyone.
	Steps []Step
	// Bake is zero if each step waits for a person.
	Bake time.Duration
	// At is zero for now.
	At time.Time
}

// Step is some instances, or else a share.
type Step struct {
	Instances []string
	Percent   float64
}

func (s Step) String() string {
	if s.Instances != nil {
		return strings.Join(s.Instances, ", ")
	}
	return strconv.FormatFloat(s.Percent, 'f', -1, 64) + "%"
}

// Release returns when the import goes out, and in which steps. Its options were checked before it was accepted.
func (i *Import) Release() Release {
	r, _ := ParseRelease(i.Options.Release)
	return r
}

// ReleaseFaults lists what is wrong with a release that is asked for now.
func ReleaseFaults(asked events.Release, now time.Time) []Fault {
	r, faults := ParseRelease(asked)
	switch {
	case r.At.IsZero():
	case !r.At.After(now):
		faults = append(faults, Say("past_time", "is {time}, which has passed; check its date and its time zone",
			"time", r.At.Format(time.RFC3339)).In("at"))
	case r.At.Sub(now) > maxAhead:
		faults = append(faults, Say("far_time", "is more than a year away; check its date").In("at"))
	}
	return faults
}

// ParseRelease reads a release, whatever the time is.
func ParseRelease(asked events.Release) (r Release, faults []Fault) {
	add := func(field string, err error) {
		if err != nil {
			faults = append(faults, MessageOf(err).In(field))
		}
	}
	if asked.Instances != "" {
		names, err := parseInstances(asked.Instances)
		r.Steps = append(r.Steps, Step{Instances: names})
		add("instances", err)
	}
	if asked.Rollout != "" {
		shares, err := parseShares(asked.Rollout)
		r.Steps = append(r.Steps, shares...)
		add("rollout", err)
	}
	if asked.Bake != "" {
		r.Bake, _ = time.ParseDuration(asked.Bake) // what is no duration is too short
		if r.Bake < time.Second || r.Bake > maxBake {
			add("bake", Say("bad_bake", "must be from 1s to 168h, such as 10m"))
		} else if !asked.Gradual() {
			add("bake", Say("bake_without_steps", "is the time of each step of a rollout; give the steps with rollout or instances"))
		}
	}
	if asked.At != "" {
		var err error
		if r.At, err = time.Parse(time.RFC3339, asked.At); err != nil {
			add("at", Say("bad_at", "must be a time with its zone, such as 2027-01-05T02:00:00+08:00"))
		}
	}
	return r, faults
}

var errBadInstances error = Say("bad_instances",
	"must be 1 to 100 names with commas between them, as `sluice instances` shows them")

func parseInstances(list string) ([]string, error) {
	names := strings.SplitN(list, ",", maxInstances+1)
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
		if names[i] == "" || names[i] != InstanceName(names[i]) || i == maxInstances {
			return nil, errBadInstances
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

var shareForm = regexp.MustCompile(`^\s*(\d{1,3}(?:\.\d{1,2})?)%\s*$`)

func parseShares(list string) (steps []Step, err error) {
	last := 0.0
	for _, text := range strings.SplitN(list, ",", maxShares+1) {
		parts := shareForm.FindStringSubmatch(text)
		if parts == nil || len(steps) == maxShares {
			return nil, Say("bad_shares", "must be up to 10 shares with commas between them, such as 10%,50%")
		}
		percent, _ := strconv.ParseFloat(parts[1], 64) // the form has checked it
		switch {
		case percent >= 100:
			return nil, Say("bad_shares.all", "must be below 100%; the last step, everyone, comes by itself")
		case percent <= last:
			return nil, Say("bad_shares.order", "must rise from above 0%, since each share includes the one before, as in 10%,50%")
		}
		steps, last = append(steps, Step{Percent: percent}), percent
	}
	return steps, nil
}
