package rollout

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/instances"
)

func fleetOf(app string, first, count int) (f fleet) {
	for i := range count {
		f = append(f, instances.Follower{Name: fmt.Sprint(app, "-", first+i), App: app, Envs: "prod", Identified: true})
	}
	return f
}

func TestAShareIsOfEachAppAndRoundedUp(t *testing.T) {
	all := append(append(fleetOf("a", 0, 3), fleetOf("b", 0, 20)...), fleetOf("c", 0, 1000)...)
	for percent, want := range map[float64][3]int{0.07: {1, 1, 1}, 7: {1, 2, 70}, 10: {1, 2, 100}, 50: {2, 10, 500}} {
		next := choose(&model.Cohort{ImportID: "x"}, model.Step{Percent: percent}, all)
		assert.Equal(t, map[string]int{"a": want[0], "b": want[1], "c": want[2]}, next.Cohort.Counts, "%v%%", percent)
	}
}

func TestInstancesThatShareADataIDFillItsShareToo(t *testing.T) {
	all := append(fleetOf("a", 0, 10), fleetOf("b", 0, 10)...)
	for _, i := range all {
		i.App = "common"
		all = append(all, i)
	}
	for seed := range 20 {
		assert.Equal(t, 2, choose(&model.Cohort{ImportID: fmt.Sprint(seed)}, model.Step{Percent: 10}, all).Chosen)
	}
}

func TestWhoeverHasAChangeKeepsItWhileTheFleetChanges(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		cohort, everyone := &model.Cohort{ImportID: fmt.Sprint(seed)}, fleetOf("a", 0, 60)
		for _, step := range []model.Step{{Instances: []string{"a-3"}}, {Percent: 5}, {Percent: 6}, {Percent: 40}, {Percent: 90}} {
			listed := fleetOf("a", random.IntN(30), 1+random.IntN(30))
			next := choose(cohort, step, listed)
			for _, i := range everyone {
				require.True(t, next.Cohort.Includes(i.Name) || !cohort.Includes(i.Name), "seed %d: %s lost it at %s", seed, i.Name, step)
			}
			share := int(math.Ceil(step.Percent * float64(len(listed)) / 100))
			require.Equal(t, max(share, listed.census(cohort).chosen), next.Chosen-newlyNamed(step, listed), "seed %d at %s", seed, step)
			cohort = next.Cohort
		}
	}
}

func newlyNamed(step model.Step, listed fleet) (count int) {
	for _, name := range step.Instances {
		if listed.names()[name] {
			count++
		}
	}
	return count
}
