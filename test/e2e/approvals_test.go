package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
)

const protectProd = "protect: [{app: '*', env: prod}]\n"

func TestAProposalIsDecidedByCommand(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.Configure(members("ann", "bob") + protectProd)
	c.Env = append(c.Env, "SLUICE_SERVER="+c.Start("").URL)
	as := func(token string, want int, line string) string {
		t.Helper()
		c.Env = append(c.Env, "SLUICE_TOKEN="+token)
		stdout, stderr, status := c.Run(strings.Fields(line)...)
		require.Equal(t, want, status, "%s: %s%s", line, stdout, stderr)
		return stdout + stderr
	}
	propose := func(line string) string {
		return regexp.MustCompile(`sluice approve (\S+) --round 1`).FindStringSubmatch(as("ann", 4, line))[1]
	}

	id := propose("set shop prod a 1 --reason OPS-112")
	require.Contains(t, as("ann", 1, "approve "+id), "someone else must approve it")
	require.Contains(t, as("bob", 0, "imports --status proposed"), id)
	require.Contains(t, as("bob", 0, "approve "+id+" --round 1 --comment checked"), "Approved by bob: checked")
	require.Regexp(t, `ann +bob +OPS-112`, as("ann", 0, "history shop prod a"))

	id = propose("delete shop prod a")
	as("bob", 2, "reject "+id)
	as("bob", 0, "reject "+id+" --reason needed")
	require.Contains(t, as("ann", 1, "imports --wait "+id), "rejected by bob, so nothing was published: needed")

	id = propose("set shop prod a 2")
	require.Contains(t, as("ann", 1, "approve "+id+" --emergency outage"), "only an admin")
	require.Contains(t, as(cluster.AdminToken, 0, "approve "+id+" --emergency outage"), "Passed in an emergency by admin: outage")
	require.Equal(t, "2\n", as("ann", 0, "get shop prod a"))
}

func TestAnApprovalThatMeetsAKillPublishesOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.Binary = cluster.Binary(t, "crashpoints")
	c.Configure(members("bob") + protectProd)
	p := c.Start("")
	c.Env = append(c.Env, "SLUICE_SERVER="+p.URL)
	bob, err := client.New(p.URL, "bob")
	require.NoError(t, err)

	for _, point := range []string{crash.AfterTake, crash.AfterPlan, crash.AfterStage, crash.AfterPublish} {
		stdout, stderr, status := c.Run("import", rowsFile(t, 3, "x", point), "--json")
		require.Equal(t, 4, status, stderr)
		var imp events.Import
		require.NoError(t, json.Unmarshal([]byte(stdout), &imp))
		require.Zero(t, p.Stop())
		p.Launch("SLUICE_CRASH_AT=" + point)
		p.AwaitReady()
		_, _ = bob.Approve(t.Context(), imp.ID, events.Consent{}) // the process may end before it answers
		require.Equal(t, 86, p.Wait(), point)

		p.Launch()
		p.AwaitReady()
		_, err := bob.Approve(t.Context(), imp.ID, events.Consent{})
		require.Equal(t, events.CodeConflict, client.Code(err), "%s: %v", point, err)
		require.Equal(t, []string{"bob"}, run[events.Import](t, c, "imports --wait", imp.ID).Approvers, point)
		published := run[events.Namespace](t, c, "get", point, "prod")
		require.EqualValues(t, 1, published.Revision, point)
		require.Len(t, published.Items, 3, point)
	}
}
