//go:build stack

package e2e

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

var newCluster = cluster.New

// startServices runs ingest, two appliers and the notifier, and points commands at ingest.
func startServices(t *testing.T, c *cluster.Cluster) []*cluster.Process {
	c.Configure("principals: [{name: erp, sources: ['urn:example:erp'], grants: [{app: billing, env: prod, allow: [write]}]}]")
	all := []*cluster.Process{c.Start("ingest"), c.Start("applier"), c.Start("applier"), c.Start("notifier")}
	c.Env = append(c.Env, "SLUICE_SERVER="+all[0].URL)
	run[events.Import](t, c, "import", rowsFile(t, 1, "x", "ready")) // so the topics exist
	return all
}

// kcat follows a topic from its start, and returns a function that waits for the next event that it wants.
func kcat[T any](t *testing.T, c *cluster.Cluster, topic string) func(want func(T) bool) T {
	cmd := exec.CommandContext(t.Context(), "kcat", "-C", "-u", "-q", "-b", c.Brokers[0], "-t", c.Prefix+topic, "-o", "beginning", "-X", "fetch.wait.max.ms=50")
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start(), "install kcat")
	t.Cleanup(func() { _ = cmd.Wait() })
	lines := bufio.NewReader(output)
	return func(want func(T) bool) T {
		t.Helper()
		defer time.AfterFunc(wait.Patience, func() { _ = cmd.Process.Kill() }).Stop()
		for {
			line, err := lines.ReadBytes('\n')
			require.NoError(t, err, "the event did not come")
			var event struct{ Data T }
			require.NoError(t, json.Unmarshal(line, &event))
			if want(event.Data) {
				return event.Data
			}
		}
	}
}

func TestSeparateProcesses(t *testing.T) {
	c := cluster.New(t)
	services := startServices(t, c)
	api := services[0].Admin
	nextChange := kcat[events.ConfigChanged](t, c, bus.ConfigChanged)

	t.Run("at each event the API serves that revision", func(t *testing.T) {
		command := c.Command("import", filepath.Join(cluster.Root(), "examples", "configs.xlsx"))
		require.NoError(t, command.Start())
		items := 0
		for range 6 {
			e := nextChange(func(e events.ConfigChanged) bool { return e.App != "ready" })
			ns, err := api.Namespace(t.Context(), e.App, e.Env, client.Read{Revision: e.Revision})
			require.NoError(t, err)
			items += len(ns.Items)
		}
		require.NoError(t, command.Wait())
		require.Equal(t, 20, items)
		require.Equal(t, 20, run[events.Import](t, c, "import", filepath.Join(cluster.Root(), "examples", "configs.csv")).Counts.Unchanged)
	})

	t.Run("kcat drives an import, past a dead letter", func(t *testing.T) {
		send := exec.Command("kcat", "-P", "-b", c.Brokers[0], "-t", c.Prefix+bus.ImportRequested, "-k", "urn:example:erp")
		send.Stdin = strings.NewReader("not JSON\n" + `{"specversion":"1.0","type":"sluice.import-requested.v1","source":"urn:example:erp","id":"k1",` +
			`"data":{"items":[{"app":"billing","env":"prod","key":"pool.size","value":35}]}}` + "\n")
		require.NoError(t, send.Run())
		imp := kcat[events.Import](t, c, bus.ImportCompleted)(func(imp events.Import) bool { return imp.Request != nil })
		require.Equal(t, events.Success, imp.Status)
		require.Equal(t, "35", *nextChange(func(e events.ConfigChanged) bool { return e.ImportID == imp.ID }).Changes[0].Value)

		letters := run[events.Page[bus.DeadLetter]](t, c, "dead-letters").Items
		require.Len(t, letters, 1)
		require.Contains(t, letters[0].Reason, "not a CloudEvent")
		run[any](t, c, "dead-letters replay", letters[0].ID)
		wait.Until(t, "the replayed letter comes back", func() bool {
			return len(run[events.Page[bus.DeadLetter]](t, c, "dead-letters").Items) >= 2
		})
	})

	t.Run("the Java example", func(t *testing.T) {
		output, err := exec.Command("java", "-XX:TieredStopAtLevel=1", "-cp", stacktest.Getenv(t, "STACK_KAFKA_CLASSPATH"),
			filepath.Join(cluster.Root(), "examples", "java", "ImportAndFollow.java"), c.Brokers[0], c.Prefix, "urn:example:erp").CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Regexp(t, `status=SUCCESS\nconfig-changed .*"value":"40"`, string(output))
	})

	t.Run("a reader sees none or all", func(t *testing.T) { readThroughAnImport(t, c, api) })

	for _, service := range services {
		require.Zero(t, service.Stop())
		for _, secret := range []string{"example-only-change-me", cluster.AdminToken, c.DSN} {
			require.NotContains(t, service.Log(), secret)
		}
	}
}

func TestAnImportFinishesAfterEveryProcessIsKilled(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, "SLUICE_APPLIER_ROWS_PER_SECOND=1000")
	services := startServices(t, c)
	id := startStaging(t, services[0].Admin, rowsFile(t, 30_000, "x", "a", "b"))
	for _, service := range services {
		service.Kill()
	}
	for _, service := range services {
		service.Launch("SLUICE_APPLIER_ROWS_PER_SECOND=0")
		service.AwaitReady()
	}
	require.Equal(t, events.Counts{Total: 30_000, Added: 30_000}, run[events.Import](t, c, "imports --wait", id).Counts)
	require.Len(t, run[events.Namespace](t, c, "get a prod").Items, 15_000)
}

func TestAnOperatorCanActWhileKafkaIsDown(t *testing.T) {
	t.Parallel()
	private := stacktest.Private(t, stacktest.Only(stacktest.KafkaServer))
	c := cluster.On(t, stacktest.MySQL(t), private.Brokers(), "sluice.", "SLUICE_APPLIER_ROWS_PER_SECOND=1000")
	ingest := startServices(t, c)[0]
	id := startStaging(t, ingest.Admin, rowsFile(t, 100_000, "x", "shop"))
	private.Kill(stacktest.KafkaServer)

	require.Equal(t, events.Cancelled, run[events.Import](t, c, "cancel", id).Status)
	edit := run[events.Item](t, c, "set shop prod urgent yes")
	require.Equal(t, "shop/prod is a new namespace", edit.Warning)
	edit.Warning = ""
	require.Equal(t, []events.Item{edit}, run[events.Namespace](t, c, "get shop prod").Items)
	ready, err := http.Get(ingest.URL + "/readyz")
	require.NoError(t, err)
	require.NoError(t, ready.Body.Close())
	require.Equal(t, http.StatusOK, ready.StatusCode)

	private.Start(stacktest.KafkaServer)
	changed := kcat[events.ConfigChanged](t, c, bus.ConfigChanged)(func(e events.ConfigChanged) bool { return e.App == "shop" })
	require.Equal(t, edit.ImportID, changed.ImportID)
}

func TestSIGTERMEndsAProcessWhoseDatabaseHasFrozen(t *testing.T) {
	t.Parallel()
	private := stacktest.Private(t, stacktest.Only(stacktest.MySQLServer))
	brokers, prefix := stacktest.Kafka(t)
	c := cluster.On(t, private.DSN(), brokers, prefix, "SLUICE_SHUTDOWN_GRACE=1s")
	server := c.Start("")
	startStaging(t, server.Admin, rowsFile(t, 100_000, "x", "shop"))
	mysql := private.Process(stacktest.MySQLServer)
	require.NoError(t, mysql.Signal(syscall.SIGSTOP))
	defer func() { require.NoError(t, mysql.Signal(syscall.SIGCONT)) }()
	require.Equal(t, 1, server.Stop())
	require.Contains(t, server.Log(), "shutdownGrace")
}
