//go:build pin

package released

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/keytest"
	"github.com/sluice/sluice/test/stacktest"
)

var (
	newFormat     = flag.String("format", "", "the folder of testdata to make, such as format2")
	releaseBinary = flag.String("binary", "", "the release's binary, built with the tag crashpoints")
)

// TestPin makes a format's fixtures. pin.sh runs it.
func TestPin(t *testing.T) {
	require.NotEmpty(t, *newFormat, "run test/released/pin.sh")
	target := filepath.Join("testdata", *newFormat)
	require.NoDirExists(t, target, "a released format is never made again")
	made := t.TempDir()

	c := cluster.Embedded(t)
	writeIDs(t, filepath.Join(made, "embedded"), fill(t, c))
	// The write-ahead log stays as the crash left it. The rest of these belong to the dead process.
	for _, name := range []string{"address", "lock", "spool", "sluice.db-shm"} {
		require.NoError(t, os.RemoveAll(filepath.Join(dataDir(c), name)))
	}
	copyFolder(t, filepath.Join(made, "embedded", "data"), dataDir(c))

	c = cluster.New(t)
	writeIDs(t, filepath.Join(made, "mysql"), fill(t, c))
	dump(t, c.DSN, filepath.Join(made, "mysql", "dump.sql"))
	copyFolder(t, filepath.Join(made, "mysql", "blobs"), c.Blobs())

	copyFolder(t, target, made)
}

// fill has the release's binary store all that a fixture holds, and leaves it crashed.
func fill(t *testing.T, c *cluster.Cluster) (made ids) {
	c.Binary = *releaseBinary
	// The tests run without this rule, so the row that it refuses can be retried.
	c.Configure(protection + "rules: [{app: mail, key: relay.login, enum: [allowed]}]")
	c.Env, made.Sealed = append(c.Env, "SLUICE_SECRETS_KEY="+keytest.Master), true
	server := c.Start("", "SLUICE_BATCH_ROWS=2")
	api, ctx := server.Admin, t.Context()
	run := func(u client.Upload, want events.Status) string {
		imp, err := api.Import(ctx, u)
		require.NoError(t, err)
		return await(t, api, imp.ID, want).ID
	}

	made.First = run(input(t, "first.csv"), events.Success)
	_, err := api.Set(ctx, "billing", "prod", "smtp.login", events.Edit{Value: "secret-now", Secret: new(true)}, client.AnyVersion)
	require.NoError(t, err)
	_, err = api.Delete(ctx, "billing", "prod", "legacy.flag", client.AnyVersion)
	require.NoError(t, err)
	made.Second = run(secondUpload(t), events.Success)

	preview := input(t, "preview.csv")
	preview.Options = events.ImportOptions{DryRun: true, Prune: true}
	made.Preview = run(preview, events.Previewed)
	made.Failed = run(input(t, "failed.csv"), events.Failed)

	made.Proposal = run(input(t, "proposal.csv"), events.Proposed)
	_, err = api.Set(ctx, "payments", "prod", "api.token", events.Edit{Value: "edited-token"}, client.AnyVersion)
	var proposed *client.ProposedError
	require.ErrorAs(t, err, &proposed)
	made.Edit = await(t, api, proposed.Import.ID, events.Proposed).ID
	made.Retirement = retire(t, api)

	task, err := api.StartExport(ctx, events.ExportRequest{
		ReportCode: "CONFIG_ITEMS", Format: events.FormatCSV, Filters: map[string]any{"app": "billing"},
	})
	require.NoError(t, err)
	task, err = api.AwaitTask(ctx, task.TaskID, nil)
	require.NoError(t, err)
	require.Equal(t, events.Success, task.Status)
	made.Export = task.TaskID
	require.Zero(t, server.Stop())

	// With a window of one, the crash finds the first of the three batches staged and the others not.
	server.Launch("SLUICE_CRASH_AT=after-stage", "SLUICE_SEND_WINDOW=1")
	server.AwaitReady()
	imp, err := api.Import(ctx, input(t, "cutoff.csv"))
	require.NoError(t, err)
	made.CutOff = imp.ID
	require.Equal(t, 86, server.Wait(), "the process did not end at its crash point")
	return made
}

// retire makes legacy/prod and retires it.
func retire(t *testing.T, api *client.Client) (id string) {
	_, err := api.Set(t.Context(), "legacy", "prod", "mode", events.Edit{Value: "old"}, client.AnyVersion)
	require.NoError(t, err)
	imp, err := api.Retire(t.Context(), events.Retirement{App: "legacy"})
	require.NoError(t, err)
	await(t, api, imp.ID, events.Previewed)
	_, err = api.Apply(t.Context(), imp.ID)
	require.NoError(t, err)
	return await(t, api, imp.ID, events.Success).ID
}

func writeIDs(t *testing.T, dir string, made ids) {
	text, err := json.MarshalIndent(made, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, idsFile), append(text, '\n'), 0o644))
}

// dump makes the backup of docs/operations.md, without the comments that name the server.
func dump(t *testing.T, dsn, path string) {
	cfg, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	mysqldump := filepath.Join(filepath.Dir(stacktest.Getenv(t, "STACK_MYSQL_CLIENT")), "mysqldump")
	cmd := exec.Command(mysqldump, "--defaults-file="+stacktest.Getenv(t, "STACK_MYSQL_DEFAULTS_FILE"),
		"--single-transaction", "--hex-blob", "--set-gtid-purged=OFF", "--skip-comments", "--result-file="+path, cfg.DBName)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
