package chaos

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// crashPoints gives each crash point the service that reaches it.
var crashPoints = []struct{ point, service string }{
	{crash.AfterAccept, node.Ingest}, {crash.AfterTake, node.Ingest}, {crash.AfterPlan, node.Ingest}, {crash.MidSend, node.Ingest},
	{crash.AfterStage, node.Applier}, {crash.AfterPublish, node.Applier}, {crash.MidSweep, node.Applier},
	{crash.AfterAck, node.Notifier}, {crash.MidExport, node.Exporter},
}

// crashStatus is the exit status at a crash point.
const crashStatus = 86

func ended(p *cluster.Process) bool {
	select {
	case <-p.Exited():
		return true
	default:
		return false
	}
}

func TestTheEmbeddedDefaultSurvivesKillsAndCrashPoints(t *testing.T) {
	c := cluster.Embedded(t)
	c.Binary = cluster.Binary(t, "crashpoints")
	r := newRig(t, c)
	p := c.Start("")
	for _, service := range node.Services {
		r.processes[service] = []*cluster.Process{p}
	}
	var err error
	r.db, err = sql.Open("sqlite", "file:"+filepath.Join(c.Dir, "data", "sluice.db")+"?_pragma=busy_timeout(10000)&_pragma=query_only(1)")
	require.NoError(t, err)
	defer r.db.Close()
	r.db.SetMaxIdleConns(0) // an open connection would spare Sluice the recovery of its log
	r.startTraffic(p)
	r.startReleases()
	r.startFiles()
	r.follow(namespaces()[1], (*client.Cache).Poll)

	r.awaitRow("imports WHERE phase = 'staging'")
	assert.Zero(t, p.Stop(), "the exit status after SIGTERM")
	p.Launch()
	r.awaitRow("imports WHERE phase = 'staging'")
	p.Kill()
	for _, at := range crashPoints {
		p.Launch("SLUICE_CRASH_AT=" + at.point)
		require.True(t, wait.Within(*patience, func() bool { return ended(p) }), "%s was not reached", at.point)
		require.Equal(t, crashStatus, p.Wait(), "the exit status at %s", at.point)
	}
	p.Launch()
	assert.True(t, r.resumed(), "work resumed")
	// No run so far may have lasted long enough to list the pods.
	r.awaitRow("imports WHERE JSON_EXTRACT(spec, '$.rollout.step') > 0")
	r.report(r.judge())
}
