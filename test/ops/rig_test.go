//go:build stack

package ops

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

func newCluster(t *testing.T, env ...string) *cluster.Cluster {
	t.Parallel()
	return cluster.New(t, append([]string{"SLUICE_KAFKA_PARTITIONS=2"}, env...)...)
}

// output runs a command that must succeed, and returns its standard output.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s: %s%s", cmd, stdout, &stderr)
	return string(stdout)
}

// installing keeps two tests from installing one tool at once.
var installing sync.Mutex

func tool(t *testing.T, name string, args ...string) *exec.Cmd {
	installing.Lock()
	defer installing.Unlock()
	path := output(t, exec.Command(filepath.Join(cluster.Root(), "deploy", "tool.sh"), name))
	cmd := exec.Command(strings.TrimSpace(path), args...)
	cmd.Dir = cluster.Root()
	return cmd
}

// background starts a command that is killed when the test ends. stop sends it SIGTERM and waits.
func background(t *testing.T, cmd *exec.Cmd) (stop func() error) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the end of the log of %s:\n%s", cmd, text[max(len(text)-2000, 0):])
		}
	})
	return func() error {
		defer time.AfterFunc(wait.Patience, func() { _ = cmd.Process.Kill() }).Stop()
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		return cmd.Wait()
	}
}

// get returns status 0 if nothing answers.
func get(url string) (status int, body string) {
	response, err := (&http.Client{Timeout: 10 * time.Second}).Get(url)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, ""
	}
	return response.StatusCode, string(text)
}

func openMySQL(t *testing.T, dsn string) *sql.DB {
	db, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func execute(t *testing.T, db *sql.DB, statement string) {
	t.Helper()
	_, err := db.Exec(statement)
	require.NoError(t, err)
}

func count(t *testing.T, db *sql.DB, from string) (n int) {
	t.Helper()
	require.NoError(t, db.QueryRow("SELECT COUNT(*) FROM "+from).Scan(&n))
	return n
}

// upload is a file that gives so many keys of shop/prod one value.
func upload(rows int, value string) client.Upload {
	var file strings.Builder
	file.WriteString("app,env,key,value\n")
	for n := range rows {
		fmt.Fprintf(&file, "shop,prod,key%d,%s\n", n, value)
	}
	return client.Upload{Name: "shop.csv", Content: strings.NewReader(file.String())}
}

func mustImport(t *testing.T, api *client.Client, u client.Upload) *events.Import {
	t.Helper()
	imp := nodetest.Settle(t, api)(api.Import(t.Context(), u))
	require.Equal(t, events.Success, imp.Status, imp.ErrorMessage)
	return imp
}

// requireValues checks that shop/prod has so many keys, all with one value.
func requireValues(t *testing.T, api *client.Client, rows int, value string) {
	t.Helper()
	ns, err := api.Namespace(t.Context(), "shop", "prod", client.Read{})
	require.NoError(t, err)
	require.Equal(t, rows, len(ns.Items))
	for _, item := range ns.Items {
		require.Equal(t, value, *item.Value)
	}
}

var itemsReport = events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: events.FormatCSV, Async: new(true)}
