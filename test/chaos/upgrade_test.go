//go:build stack

package chaos

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/test/cluster"
)

// startFromFirstRelease is startProduction by way of a rolling upgrade. The steps are those of docs/deploy.md.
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
	// restartEach restarts the first or the second process of each service.
	restartEach := func(i int) {
		for _, service := range node.Services {
			restart(p.processes[service][i])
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
	restartEach(0)
	step("in old and new processes, side by side")
	restartEach(1)
	readers[0], readers[1] = p.cluster.Start(node.Reader), p.cluster.Start(node.Reader)

	p.setKey()
	p.configure(wideSettings)
	restartEach(0)
	time.Sleep(5 * time.Second) // some work waits, since half of the processes cannot open what the others seal
	restartEach(1)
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
