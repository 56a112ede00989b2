//go:build stack

package chaos

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

// startFromLastRelease is startProduction by way of a rolling upgrade. The steps are those of docs/deploy.md.
func startFromLastRelease(t *testing.T, sluice string) *production {
	p := startProduction(t, cluster.LastRelease(t))
	step := func(what string) {
		require.True(t, p.resumed(), "work goes on %s", what)
		t.Logf("%s: work goes on %s", time.Now().Format(time.TimeOnly), what)
	}
	// restartEach restarts the first or the second process of each service.
	restartEach := func(i int) {
		for _, service := range services {
			restart(p.processes[service][i])
		}
	}
	step("in the last release")

	p.cluster.Binary = sluice
	_, said, status := p.cluster.Run("migrate")
	require.Zero(t, status, said)
	step("in the last release, on the new schema")

	restartEach(0)
	step("in old and new processes, side by side")
	restartEach(1)
	return p
}
