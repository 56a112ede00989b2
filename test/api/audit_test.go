package api

import (
	"database/sql"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/audit"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

func auditors(s *settings.Settings) {
	for _, g := range []auth.Grant{{App: "*", Env: "*"}, {App: "shop", Env: "prod"}, {App: "**", Env: "*"}} {
		name := "auditor-" + g.App
		g.Allow = []auth.Action{auth.Audit}
		s.Principals = append(s.Principals, auth.Principal{Name: name, Tokens: []string{auth.Hash(name)}, Grants: []auth.Grant{g}})
	}
}

// audited returns the records that a query picks, oldest first, each as a line.
func (r *rig) audited(c *client.Client, q client.AuditQuery) (lines []string) {
	r.t.Helper()
	for more := true; more; more = q.Cursor != "" {
		page := must(c.Audit(r.ctx, q))(r.t)
		for _, e := range page.Items {
			line := fmt.Sprintf("%s %s %s/%s@%d %s %s", e.Principal, e.Action, e.App, e.Env, e.Revision, e.Key, e.Detail)
			lines = append(lines, strings.Join(strings.Fields(strings.Replace(line, "/@0", "", 1)), " "))
		}
		q.Cursor = page.NextCursor
	}
	slices.Reverse(lines)
	return lines
}

func TestTheAuditLogSaysWhoDidWhat(t *testing.T) {
	r := start(t, auditors)
	writer := r.As("writer")
	first := r.Import(header+"shop,prod,db.password,marked-1\nbank,prod,a,marked-2\n", options{})
	must(writer.Set(r.ctx, "shop", "prod", "a", events.Edit{Value: "marked-3"}, client.AnyVersion))(t)
	r.settle(writer.Apply(r.ctx, r.Import(header+"shop,prod,b,marked-4\n", options{DryRun: true}).ID))
	discarded := r.Import(header+"shop,prod,c,marked-5\n", options{DryRun: true})
	for range 2 {
		must(writer.Cancel(r.ctx, discarded.ID))(t)
	}
	require.NoError(t, writer.FixIt(r.ctx, discarded.ID, false, io.Discard))
	for range 3 {
		r.values("shop", "prod")
	}

	require.Equal(t, []string{
		"admin change shop/prod@1 kind=file",
		"writer change shop/prod@2 a kind=edit",
		"writer apply shop/prod@0 author=admin",
		"writer change shop/prod@3 kind=file",
		"writer cancel shop/prod@0 operator=admin",
		"writer download shop/prod@0 fix-it workbook",
		"admin reveal shop/prod@3",
	}, r.audited(r.As("auditor-shop"), client.AuditQuery{Paging: client.Paging{Limit: 2}}))
	all := r.audited(r.As("auditor-*"), client.AuditQuery{})
	require.Len(t, all, 7+1+5, "with bank's change, and the settings")
	require.NotContains(t, strings.Join(all, "\n"), "marked")
	require.Len(t, r.audited(r.As("auditor-**"), client.AuditQuery{}), 7+1, "no pattern but */* has the records with no namespace")

	bank := must(r.Admin.Audit(r.ctx, client.AuditQuery{App: "Bank", Env: "prod"}))(t).Items
	require.Len(t, bank, 1)
	require.Equal(t, first.ID, bank[0].Ref)
	require.Len(t, r.audited(r.Admin, client.AuditQuery{Principal: "writer", Action: "change"}), 2)
	require.Len(t, r.audited(r.Admin, client.AuditQuery{App: "bank", Since: bank[0].Time, Until: bank[0].Time.Add(time.Millisecond)}), 1)
	require.Empty(t, r.audited(r.Admin, client.AuditQuery{App: "bank", Until: bank[0].Time}))
	require.Empty(t, r.audited(r.Admin, client.AuditQuery{Since: time.Now().Add(time.Hour)}))

	for route, want := range map[string]int{
		"GET /audit?since=7d": 200, "GET /audit?since=soon": 400, "GET /audit?action=eat": 400, "GET /audit?cursor=x": 400,
		"GET /audit?app=bank&env=prod": 403, "GET /configs/shop/prod": 403, "GET /imports/" + first.ID: 404, "GET /me": 200,
		"GET /audit?principal=%ff%00&app=%ff": 200,
	} {
		status, body := r.raw("auditor-shop", route, "")
		require.Equal(t, want, status, "%s: %s", route, body)
	}
}

func TestRefusalsAreRecordedWithinABound(t *testing.T) {
	r := start(t)
	imp := r.Import(header+"shop,prod,a,1\n", options{})
	stranger := r.As("stranger")
	for range 3 {
		r.raw("stranger", "PUT /configs/Shop/prod/items/a", `{"value":"marked"}`)
	}
	r.raw("stranger", "POST /promotions", `{"app":"shop","from":"prod","to":"dev"}`)
	r.raw("stranger", "GET /imports/"+imp.ID, "")
	r.raw("stranger", "GET /imports/absent", "")
	r.raw("wrong", "GET /configs/shop/prod", "")
	r.settle(stranger.Import(r.ctx, upload(header+"shop,prod,a,marked\nmarked,prod,a,1\n", options{})))
	r.request(erp, "1", `{"marked":1}`)
	refusals := func(name string) []string {
		return r.audited(r.Admin, client.AuditQuery{Action: "refusal", Principal: name})
	}
	wait.Until(t, "the event is refused", func() bool { return len(refusals("erp")) > 0 })

	require.Equal(t, []string{
		"stranger refusal shop/prod@0 a setItem: stranger has no write grant on shop/prod; ask an administrator for one",
		"stranger refusal shop/dev@0 createPromotion: stranger has no write grant on shop/dev; ask an administrator for one",
		"stranger refusal getImport: the import is hidden, for want of a read grant",
		"stranger refusal shop/prod@0 import: a row is outside the operator's write grants",
		"stranger refusal import: a row is outside the operator's write grants",
		"erp refusal import-requested: the request is not valid",
	}, refusals(""))

	for i := range audit.RefusalsPerMinute + 20 {
		status, _ := r.raw("reader", fmt.Sprintf("GET /configs/bank/env%d", i), "")
		require.Equal(t, 403, status)
	}
	require.Len(t, refusals("reader"), audit.RefusalsPerMinute+1)
}

func TestNothingHappensWithoutItsRecord(t *testing.T) {
	r := start(t)
	imp := r.Import(header+"shop,prod,db.password,marked\n", options{})
	preview := r.Import(header+"shop,prod,a,1\n", options{DryRun: true})
	task := must(r.Admin.StartExport(r.ctx, events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: "csv", Reveal: true}))(t)
	task = must(r.Admin.AwaitTask(r.ctx, task.TaskID, nil))(t)
	_, download, _ := strings.Cut(task.DownloadURL, "/api/v1")

	dsn, file, err := r.Store.DB.Location(r.ctx)
	require.NoError(t, err)
	driver := "mysql"
	if dsn == "" {
		driver, dsn = "sqlite", file+"?_pragma=busy_timeout(10000)"
	}
	db := must(sql.Open(driver, dsn))(t)
	defer db.Close()
	must(db.Exec("ALTER TABLE audit RENAME TO elsewhere"))(t)
	for route, body := range map[string]string{
		"GET /configs/shop/prod?reveal=true":                         "",
		"GET /configs/shop/prod/items/db.password?reveal=true":       "",
		"GET /configs/shop/prod/history?key=db.password&reveal=true": "",
		"GET /imports/" + imp.ID + "/changes?reveal=true":            "",
		"GET /imports/" + preview.ID + "/fixit":                      "",
		"GET " + download:                                            "",
		"POST /reports/export":                                       exportItems,
		"POST /reports/export/async":                                 exportItems,
		"PUT /configs/shop/prod/items/b":                             `{"value":"1"}`,
		"POST /imports/" + preview.ID + "/apply":                     "",
		"POST /imports/" + preview.ID + "/cancel":                    "",
	} {
		status, answer := r.raw(nodetest.AdminToken, route, body)
		require.GreaterOrEqual(t, status, 500, route)
		require.NotContains(t, answer, "marked", route)
	}
	status, _ := r.raw("stranger", "GET /configs/shop/prod", "")
	require.Equal(t, 403, status, "a refusal stays one")

	must(db.Exec("ALTER TABLE elsewhere RENAME TO audit"))(t)
	require.Equal(t, map[string]string{"db.password": "marked"}, r.values("shop", "prod"))
	require.Equal(t, events.Previewed, must(r.Admin.GetImport(r.ctx, preview.ID, 0))(t).Status)
	require.Len(t, r.audited(r.Admin, client.AuditQuery{Action: "reveal"}), 2, "the task's, and this read's")
}

func TestSettingsAreRecordedWhenTheyDiffer(t *testing.T) {
	t.Parallel()
	dir, engine := t.TempDir(), backend(t)
	startWith := func(specs ...policy.RuleSpec) (parts []string) {
		r := startOn(t, engine, func(s *settings.Settings) { s.DataDir, s.Rules = dir, specs })
		defer r.Stop()
		for _, line := range r.audited(r.Admin, client.AuditQuery{}) {
			require.Regexp(t, `^settings \w+ digest=[0-9a-f]{64}$`, line)
			parts = append(parts, strings.Fields(line)[1])
		}
		return parts
	}
	require.Equal(t, []string{"oidc", "principals", "protect", "reports", "rules"}, startWith(policy.RuleSpec{Type: "int", Location: "line 1"}))
	require.Len(t, startWith(policy.RuleSpec{Type: "int", Location: "line 2"}), 5)
	require.Equal(t, []string{"rules"}, startWith()[5:])
	require.Equal(t, []string{"rules", "rules"}, startWith(policy.RuleSpec{Type: "int"})[5:])
}
