//go:build stack

package chaos

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/test/cluster"
)

// startFromFirstRelease is startProduction by way of a rolling upgrade. The steps are those of docs/deploy.md,
// and work must go on after each.
func startFromFirstRelease(t *testing.T, sluice string) *production {
	first, p := cluster.FirstRelease(t), startServers(t)
	step := func(what string) {
		require.True(t, p.resumed(), "work goes on %s", what)
		t.Logf("%s: work goes on %s", time.Now().Format(time.TimeOnly), what)
	}
	command := func(args ...string) {
		_, said, status := p.cluster.Run(args...)
		require.Zero(t, status, said)
	}
	// roll restarts one process of each service, lets those work beside the others, and then restarts the others.
	roll := func(mixed string) {
		for i := range 2 {
			for _, service := range node.Services {
				restart(p.processes[service][i])
			}
			if i == 0 {
				step(mixed)
			}
		}
	}
	readers := make([]*cluster.Process, 2)
	p.processes[node.Reader] = readers // now, because the traffic reads that map
	p.cluster.Binary = first
	p.startServices(node.Services...)
	step("in the first release")

	p.cluster.Binary = sluice
	command("migrate")
	step("in the first release, on the new schema")
	roll("in old and new processes, side by side")
	readers[0], readers[1] = p.cluster.Start(node.Reader), p.cluster.Start(node.Reader)

	p.setKey()
	p.configure(wideSettings)
	roll("while the key is given out")
	for _, reader := range readers {
		restart(reader)
	}
	command("rekey")
	inTheClear, ok := p.number("SELECT COUNT(*) FROM versions WHERE secret AND NOT deleted AND NOT sealed")
	require.True(t, ok)
	require.Zero(t, inTheClear)

	p.widenTraffic(readers...)
	return p
}
