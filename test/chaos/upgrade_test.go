//go:build stack

package chaos

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/test/cluster"
)

// The steps are those of docs/deploy.md. Work must go on after each.
func TestARollingUpgradeFromTheFirstReleaseLosesNothing(t *testing.T) {
	p := startServers(t)
	step := func(what string) { require.True(t, p.resumed(), "work goes on %s", what) }
	command := func(args ...string) {
		_, said, status := p.cluster.Run(args...)
		require.Zero(t, status, said)
	}
	released := []string{node.Applier, node.Notifier, node.Exporter, node.Ingest}
	p.cluster.Binary = cluster.FirstRelease(t)
	p.startServices(released...)
	step("in the first release")

	p.cluster.Binary = cluster.Binary(t)
	command("migrate")
	step("in the first release, on the new schema")
	for i := range 2 {
		for _, service := range released {
			restart(p.processes[service][i])
			step("beside a new " + service)
		}
	}

	p.setKey()
	p.configure(wideSettings)
	for i := range 2 {
		for _, service := range released {
			restart(p.processes[service][i])
		}
		step("while the key is given out")
	}
	command("rekey")
	inTheClear, ok := p.number("SELECT COUNT(*) FROM versions WHERE secret AND NOT deleted AND NOT sealed")
	require.True(t, ok)
	require.Zero(t, inTheClear)

	p.widenTraffic(p.cluster.Start(node.Reader), p.cluster.Start(node.Reader))
	step("with sealing and approvals")
	p.report(p.suffer(nil))
}
