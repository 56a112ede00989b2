package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// members are the settings of principals who may write anywhere, and whose tokens are their names.
func members(names ...string) string {
	text := "principals:\n"
	for _, name := range names {
		text += fmt.Sprintf("  - {name: %s, tokens: [%q], grants: [{app: '*', env: '*', allow: [write, approve]}]}\n", name, auth.Hash(name))
	}
	return text
}

// fetch returns the status and body of a GET, or 0.
func fetch(url, token string) (int, string) {
	request, _ := http.NewRequest(http.MethodGet, url, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func awaitMetric(t *testing.T, p *cluster.Process, line string) {
	t.Helper()
	wait.Until(t, "the metrics have "+line, func() bool {
		_, metrics := fetch(p.URL+"/metrics", "")
		return strings.Contains(metrics, "\n"+line+"\n")
	})
}

func awaitLog(t *testing.T, p *cluster.Process, text string) {
	t.Helper()
	wait.Until(t, "the log has "+text, func() bool { return strings.Contains(p.Log(), text) })
}

func TestAChangedFileWithdrawsAccessAndEndsItsWaits(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.Configure(members("ann", "bob"))
	p := c.Start("")
	c.Env = append(c.Env, "SLUICE_SERVER="+p.URL)
	run[events.Item](t, c, "set shop dev a 1")
	waits := map[string]chan int{"ann": make(chan int, 1), "bob": make(chan int, 1)}
	for name, ended := range waits {
		go func() {
			status, _ := fetch(p.URL+"/api/v1/configs/shop/dev?after=1&wait=1m", name)
			ended <- status
		}()
	}
	awaitMetric(t, p, "sluice_reader_watchers 2")

	c.Configure(members("bob") + "protect: [{app: shop, env: prod}]\nrules: [{key: size, type: int}]\n")
	require.Equal(t, http.StatusUnauthorized, <-waits["ann"])
	run[events.Item](t, c, "set shop dev a 2")
	require.Equal(t, http.StatusOK, <-waits["bob"])

	_, _, status := c.Run("set", "shop", "prod", "a", "1")
	require.Equal(t, 4, status)
	_, stderr, _ := c.Run("set", "shop", "dev", "size", "many")
	require.Contains(t, stderr, "whole number")
	records, err := p.Admin.Audit(t.Context(), client.AuditQuery{Action: "settings", Paging: client.Paging{Limit: 3}})
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"principals", "protect", "rules"},
		[]string{records.Items[0].Key, records.Items[1].Key, records.Items[2].Key})
}

func TestABadFileKeepsTheOldSettingsAndSaysWhy(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.Configure(members("ann"))
	p := c.Start("")
	status := func(token string) int {
		status, _ := fetch(p.URL+"/api/v1/me", token)
		return status
	}
	for _, bad := range []struct{ file, why string }{
		{members("bob") + "protect: [{app: shop}]\n", "protect[0] needs app and env"},
		{members("bob") + "protcet: []\n", "protcet"},
		{"", "the settings file is empty"},
	} {
		c.Configure(bad.file)
		p.Signal(syscall.SIGHUP)
		awaitLog(t, p, bad.why)
		awaitMetric(t, p, "sluice_settings_refused 1")
		require.Equal(t, []int{http.StatusOK, http.StatusUnauthorized}, []int{status("ann"), status("bob")})
		findings, _, _ := c.Run("doctor")
		require.Contains(t, findings, bad.why)
	}

	c.Configure(members("bob") + "logLevel: debug\n")
	awaitMetric(t, p, "sluice_settings_refused 0")
	require.Equal(t, []int{http.StatusUnauthorized, http.StatusOK}, []int{status("ann"), status("bob")})
	awaitLog(t, p, "take effect only at a restart")
	require.Zero(t, p.Stop())
}

func TestANewReportIsOfferedWithoutARestart(t *testing.T) {
	t.Parallel()
	reports, database := t.TempDir(), filepath.Join(t.TempDir(), "empty.db")
	require.NoError(t, os.WriteFile(database, nil, 0o600))
	define := func(code string) {
		text := fmt.Sprintf("sources: {%[1]s: {sqlite: %[2]q}}\n"+
			"reports: [{code: %[1]s, title: One, source: %[1]s, query: SELECT 1 AS n, orderBy: [n], fields: [{name: n}]}]\n", code, database)
		require.NoError(t, os.WriteFile(filepath.Join(reports, code+".yaml"), []byte(text), 0o600))
	}
	define("FIRST")
	p := newCluster(t, "SLUICE_REPORTS="+reports).Start("")
	define("SECOND")
	for _, code := range []string{"SECOND", "FIRST"} {
		wait.Until(t, code+" can be exported", func() bool {
			file, err := p.Admin.Export(t.Context(), events.ExportRequest{ReportCode: code, Format: "csv"}, io.Discard)
			return err == nil && file.Rows == 1
		})
	}
}
