package rollout

import (
	"maps"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
)

const (
	// pickUpWithin is twice the time between the fetches of a cache on Kafka, which is the slowest to hear of a step.
	pickUpWithin = 2 * time.Minute
	// maxGap is the longest time between two healthy looks that counts as baking. Nobody was watching during a longer one.
	maxGap = 30 * time.Second
)

// Spring's client asks only when it starts or is refreshed, and is listed for three minutes after that. So the list is
// whole only from answerWithin to rollLasts after a refresh. When it is needed at another time, a roll call refreshes them.
const (
	answerWithin = 5 * time.Second
	rollLasts    = 2 * time.Minute
	// rollAgainAfter spares applications a refresh every two minutes, for as long as a rollout is stuck.
	rollAgainAfter = 10 * time.Minute
)

// look is one look at a step.
type look struct {
	now    time.Time
	bake   time.Duration
	cohort *model.Cohort
	census
	// blind says why some check has no result.
	blind model.Message
	// refreshedAt is zero unless the list depends on refreshes.
	refreshedAt time.Time
}

// What a look leads to.
type action int

const (
	wait action = iota
	callRoll
	advance
)

// judge returns a step's state after a look in which no check has failed, and what to do next.
func judge(r model.Rollout, l look) (model.Rollout, action) {
	age := l.now.Sub(l.refreshedAt)
	isWhole := l.refreshedAt.IsZero() || (age >= answerWithin && age <= rollLasts)
	if isWhole || l.listed >= r.Listed {
		r.Listed, r.Chosen, r.PickedUp = l.listed, l.chosen, l.chosen-len(l.behind)
	}
	if isWhole {
		r.Stuck = l.whyStuck(l.now.Sub(r.StepAt))
		r.Ready = r.Stuck.Text == "" && l.behind == nil
	}
	r.Blind = l.blind
	isHealthy, gap := r.Ready && r.Blind.Text == "", l.now.Sub(r.HealthyAt)
	if r.HealthyAt = (time.Time{}); isHealthy {
		r.HealthyAt = l.now
		if gap > 0 && gap <= maxGap {
			r.Baked += gap
		}
	}
	isBaked := isHealthy && l.bake > 0 && r.Baked >= l.bake
	switch {
	case isBaked && isWhole:
		return r, advance
	case isWhole || (age >= 0 && age < answerWithin):
		return r, wait
	case isBaked, !r.Ready && (r.Stuck.Text == "" || age > rollAgainAfter):
		return r, callRoll
	}
	return r, wait
}

// whyStuck says what is wrong with the instances of a step that began some time ago. A few that are replaced do not
// count as vanishing, or a large fleet would never get on.
func (l look) whyStuck(since time.Duration) model.Message {
	for _, app := range slices.Sorted(maps.Keys(l.cohort.Counts)) {
		if had, has := l.cohort.Counts[app], l.byApp[app]; 2*has <= had {
			return model.Say("instances_gone", "of this step's instances of {app}, {gone} of {total} have gone; find out why",
				"app", app, "gone", had-has, "total", had)
		}
	}
	if l.chosen == 0 {
		return model.Say("instances_gone.all", "no instance is running that this step could reach; find out why")
	}
	if l.behind == nil || since < pickUpWithin {
		return model.Message{}
	}
	behind := model.Sample{Most: 5}
	for _, name := range l.behind {
		behind.Add("%s", name)
	}
	return model.Say("not_picked_up", "these instances have not picked the change up: {names}; restart or refresh them", "names", behind)
}
