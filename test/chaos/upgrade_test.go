//go:build stack

package chaos

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/test/internal/cluster"
)

// startFromLastRelease is startProduction by way of a rolling upgrade. The steps are those of CHANGELOG.md.
func startFromLastRelease(t *testing.T, sluice string) *production {
	p := startProduction(t, cluster.LastRelease(t))
	step := func(what string) {
		require.True(t, p.resumed(), "work goes on %s", what)
		t.Logf("%s: work goes on %s", time.Now().Format(time.TimeOnly), what)
	}
	others := slices.DeleteFunc(slices.Clone(services), func(service string) bool { return service == node.Applier })
	// restartOthers restarts the first or the second process of each of those.
	restartOthers := func(i int) {
		for _, service := range others {
			restart(p.processes[service][i])
		}
	}
	step("in the last release")

	p.cluster.Binary = sluice
	_, said, status := p.cluster.Run("migrate")
	require.Zero(t, status, said)
	report, _, _ := p.cluster.Run("doctor")
	require.Regexp(t, `(?m)^ok +layers `, report, "no namespace needs a step of its own")
	step("in the last release, on the new schema")

	for _, applier := range p.processes[node.Applier] {
		restart(applier)
	}
	restartOthers(0)
	step("in old and new processes, side by side")
	restartOthers(1)
	return p
}
