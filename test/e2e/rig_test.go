package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// rowsFile writes a CSV file of n rows, spread over the apps in prod.
func rowsFile(t *testing.T, n int, value string, apps ...string) string {
	text := []byte("app,env,key,value\n")
	for i := range n {
		text = fmt.Appendf(text, "%s,prod,key.%06d,%s\n", apps[i%len(apps)], i, value)
	}
	path := filepath.Join(t.TempDir(), "rows.csv")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

// run runs a command that must succeed, and decodes its --json.
func run[T any](t *testing.T, c *cluster.Cluster, line string, more ...string) (answer T) {
	t.Helper()
	stdout, stderr, status := c.Run(append(strings.Fields(line+" --json"), more...)...)
	require.Zero(t, status, "%s%s", stdout, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &answer))
	return answer
}

// startStaging uploads a file and returns once some of it has been staged.
func startStaging(t *testing.T, api *client.Client, path string) string {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	imp, err := api.Import(t.Context(), client.Upload{Content: file})
	require.NoError(t, err)
	wait.Until(t, "a batch is staged", func() bool {
		imp, err = api.GetImport(t.Context(), imp.ID, 0)
		require.NoError(t, err)
		require.False(t, imp.Status.Settled(), "%+v", imp)
		return imp.Phase == events.PhaseStaging && imp.Progress > 20
	})
	return imp.ID
}

// readThroughAnImport polls a namespace while 100,000 rows go into it.
func readThroughAnImport(t *testing.T, c *cluster.Cluster, api *client.Client) {
	run[events.Item](t, c, "set big prod first 1")
	command := c.Command("import", rowsFile(t, 100_000, "x", "big"))
	require.NoError(t, command.Start())
	whileStaging := 0
	wait.Until(t, "the import is published", func() bool {
		imports, err := api.Imports(t.Context(), client.ImportQuery{})
		require.NoError(t, err)
		ns, err := api.Namespace(t.Context(), "big", "prod", client.Read{})
		require.NoError(t, err)
		require.Equal(t, map[int64]int{1: 1, 2: 100_001}[ns.Revision], len(ns.Items))
		if ns.Revision == 1 && imports.Items[0].Progress > 20 {
			whileStaging++
		}
		return ns.Revision == 2
	})
	require.NoError(t, command.Wait())
	require.Positive(t, whileStaging, "no read met staged rows, so the test showed nothing")
}
