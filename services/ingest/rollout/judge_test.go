package rollout

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/model"
)

// watchFor looks at a step of two instances each second, for up to half an hour. It returns when it first did more than wait.
func watchFor(bake time.Duration, amend func(second int, l *look) (looks bool)) (second int, did action, r model.Rollout) {
	began := time.Unix(1e9, 0)
	r = model.Rollout{Step: 1, StepAt: began}
	for ; second < 1800; second++ {
		l := look{
			now: began.Add(time.Duration(second) * time.Second), bake: bake, cohort: &model.Cohort{Counts: map[string]int{"shop": 2}},
			census: census{listed: 20, chosen: 2, byApp: map[string]int{"shop": 2}},
		}
		if amend(second, &l) {
			if r, did = judge(r, l); did != wait {
				break
			}
		}
	}
	return second, did, r
}

func TestAStepAdvancesOnlyAfterItHasBeenSeenHealthyForItsBakeTime(t *testing.T) {
	behindUntil := func(end int) func(int, *look) bool {
		return func(second int, l *look) bool {
			if second < end {
				l.behind = []string{"shop-1"}
			}
			return true
		}
	}
	for name, c := range map[string]struct {
		amend  func(second int, l *look) bool
		second int
		paused string
	}{
		"all is well":          {behindUntil(0), 60, ""},
		"one picks it up late": {behindUntil(200), 260, ""},
		"one never does":       {behindUntil(9999), 1800, "not_picked_up"},
		"Sluice is down":       {func(second int, _ *look) bool { return second <= 10 || second >= 500 }, 550, ""},
		"Prometheus is away for a while": {func(second int, l *look) bool {
			if second > 10 && second < 500 {
				l.blind = model.Say("check_unknown", "away")
			}
			return true
		}, 550, ""},
		"half of them vanish": {func(second int, l *look) bool {
			if second > 59 {
				l.chosen, l.byApp["shop"] = 1, 1
			}
			return true
		}, 1800, "instances_gone"},
	} {
		second, _, r := watchFor(time.Minute, c.amend)
		assert.Equal(t, [2]any{c.second, c.paused}, [2]any{second, r.Paused().Code}, name)
	}
	second, _, _ := watchFor(0, behindUntil(0))
	assert.Equal(t, 1800, second, "with no bake time it waits for a person")
}

func TestSpringsSilenceIsNeitherVanishingNorHealth(t *testing.T) {
	second, did, r := watchFor(10*time.Minute, func(second int, l *look) bool {
		if l.refreshedAt = time.Unix(1e9, 0); second > 180 {
			l.census = census{}
		}
		return true
	})
	assert.Equal(t, [3]any{605, callRoll, ""}, [3]any{second, did, r.Paused().Code})

	now := time.Unix(1e9+610, 0)
	r, did = judge(r, look{now: now, bake: 10 * time.Minute, cohort: &model.Cohort{Counts: map[string]int{"shop": 2}}, refreshedAt: now.Add(-answerWithin)})
	assert.Equal(t, [2]any{wait, "instances_gone"}, [2]any{did, r.Paused().Code}, "nobody has answered the roll call")
}
