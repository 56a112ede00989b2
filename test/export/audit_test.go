package export

import (
	"database/sql"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

const people = `
reports:
  - code: PEOPLE
    source: shop
    query: SELECT * FROM customers
    fields: [{name: id, type: integer}, {name: email, mask: email}]
    filters: [{name: id, type: list}, {name: email, type: equals}]
`

func grant(app, env string, allow ...auth.Action) auth.Grant {
	return auth.Grant{App: app, Env: env, Allow: allow}
}

func with(more ...auth.Principal) nodetest.Option {
	return func(s *settings.Settings) {
		for _, p := range more {
			p.Tokens = []string{auth.Hash(p.Name)}
			s.Principals = append(s.Principals, p)
		}
	}
}

func TestExportsAreAudited(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		src := newSource(t, e)
		src.define(t, "people.yaml", people)
		r := start(t, e, src, with(auth.Principal{Name: "auditor", Grants: []auth.Grant{grant("billing", "*", auth.Audit)}}))
		billing, auditor := r.As("billing"), r.As("auditor")
		publish(t, r.Admin, "billing,prod,a,1,,", "other,prod,a,1,,")
		rowsOf(t, r.Admin, events.ExportRequest{
			ReportCode: "PEOPLE", Reveal: true, Filters: map[string]any{"id": []int{1, 2}, "email": "customer1@example.com"},
		})
		id := begin(t, billing, events.ExportRequest{ReportCode: "CONFIG_CHANGES", Format: "csv",
			Filters: map[string]any{"dateRange": events.DateRange{Start: "2020-01-01"}}})
		download(t, billing, settle(t, billing, id, events.Success))
		admins := taskOf(t, r.Admin, id)
		download(t, r.Admin, admins)
		unnamed := admins.DownloadURL[:strings.LastIndex(admins.DownloadURL, ".")]
		require.Equal(t, 403, send(t, http.MethodGet, unnamed, "").status)
		refusal(t, billing, events.ExportRequest{ReportCode: "AUDIT", Format: "csv"}, events.CodeForbidden)
		refusal(t, auditor, events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: "csv"}, events.CodeForbidden)
		_, err := auditor.Task(t.Context(), id, 0)
		require.Equal(t, events.CodeNotFound, client.Code(err))

		lines := joined(rowsOf(t, r.Admin, events.ExportRequest{ReportCode: "AUDIT", Fields: []string{"principal", "action", "detail"},
			Filters: map[string]any{"action": []string{"export", "download", "refusal"}}}))
		slices.Reverse(lines)
		require.Equal(t, []string{
			`admin export report=PEOPLE format=csv unmasked=true filters={"email":"******","id":["1","2"]}`,
			`billing export report=CONFIG_CHANGES format=csv unmasked=false filters={"dateRange":{"start":"2020-01-01"}}`,
			"billing download report=CONFIG_CHANGES format=csv rows=1 operator=billing",
			"admin download report=CONFIG_CHANGES format=csv rows=1 operator=billing",
			"billing refusal export: the request is not permitted: report=AUDIT unmasked=false",
			"auditor refusal export: the request is not permitted: report=CONFIG_ITEMS unmasked=false",
			"auditor refusal getTask: the task is hidden, as it is another principal's",
		}, lines)
		file := export(t, auditor, events.ExportRequest{ReportCode: "AUDIT", Format: "csv", Language: "zh",
			Fields: []string{"action", "app"}})
		require.Equal(t, "\ufeff操作,应用名\r\nchange,billing\r\n", string(file))
	})
}

// withdrawal is a file, and its operator's grants before and after it was made.
type withdrawal struct {
	request       events.ExportRequest
	before, after auth.Principal
	// lost is part of the refusal, or empty if the file stays.
	lost string
	// released makes the file one of format 1, which noted nothing of what it needed.
	released bool
}

func withdrawals() []withdrawal {
	grants := func(g ...auth.Grant) auth.Principal { return auth.Principal{Grants: g} }
	exports := func(reveal bool, ids ...string) auth.Principal {
		g := auth.ExportGrant{Report: "PEOPLE", Reveal: reveal}
		if ids != nil {
			g.Scope = map[string][]string{"id": ids}
		}
		return auth.Principal{Exports: []auth.ExportGrant{g}}
	}
	type request = events.ExportRequest
	items, revealed := request{ReportCode: "CONFIG_ITEMS"}, request{ReportCode: "CONFIG_ITEMS", Reveal: true}
	all, unmasked := request{ReportCode: "PEOPLE"}, request{ReportCode: "PEOPLE", Reveal: true}
	read, reveal := grants(grant("*", "*", auth.Read)), grants(grant("*", "*", auth.Reveal))
	prod, shop := grants(grant("shop", "prod", auth.Read)), grants(grant("shop", "*", auth.Read))
	return []withdrawal{
		{request: items, before: read, after: prod, lost: "read grant on shop/dev"},
		{request: items, before: prod, after: read},
		{request: items, before: reveal, after: shop},
		{request: items, before: auth.Principal{Admin: true}, lost: "read grant on shop/dev"},
		{request: request{ReportCode: "CONFIG_CHANGES", Filters: map[string]any{"env": "prod"}}, before: read, after: prod},
		{request: revealed, before: reveal, after: read, lost: "reveal grant on shop/prod"},
		{request: revealed, before: reveal, after: grants(grant("shop", "prod", auth.Reveal), grant("shop", "dev", auth.Read))},
		{request: request{ReportCode: "IMPORTS"}, before: shop, after: prod, lost: "read grant on shop/dev"},
		{request: request{ReportCode: "IMPORTS"}, before: read, after: shop, lost: "read grant on */*"},
		{request: request{ReportCode: "IMPORTS", Filters: map[string]any{"status": "SUCCESS"}}, before: read, after: shop},
		{request: request{ReportCode: "AUDIT"}, before: grants(grant("shop", "*", auth.Audit)), after: read,
			lost: "audit grant on shop/dev"},
		{request: all, before: exports(false), after: read, lost: "an export grant for PEOPLE"},
		{request: all, before: exports(false), after: exports(false, "1"), lost: "scope on id"},
		{request: all, before: exports(false, "1", "2"), after: exports(false, "1"), lost: "scope on id"},
		{request: all, before: exports(true, "1"), after: exports(false, "01", "2")},
		{request: request{ReportCode: "PEOPLE", Filters: map[string]any{"id": 1}},
			before: exports(false, "1", "2"), after: exports(false, "1")},
		{request: unmasked, before: exports(true), after: exports(false), lost: "reveal grant for PEOPLE"},
		{request: request{ReportCode: "PEOPLE", Reveal: true, Fields: []string{"id"}}, before: exports(true), after: exports(false)},
		{request: unmasked, before: exports(true, "1"), after: exports(true, "1"), released: true},
		{request: revealed, before: reveal, after: reveal, released: true},
		{request: revealed, before: reveal, after: read, released: true, lost: "the grants that its request needs"},
	}
}

func TestWithdrawingAGrantWithdrawsTheFilesThatNeededIt(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		src, cases := newSource(t, e), withdrawals()
		src.define(t, "people.yaml", people)
		var before, after []auth.Principal
		for i, c := range cases {
			c.before.Name, c.after.Name = fmt.Sprint("p", i), fmt.Sprint("p", i)
			before, after = append(before, c.before), append(after, c.after)
		}
		r := start(t, e, src, with(before...))
		publish(t, r.Admin, "shop,prod,password,p,,", "shop,dev,a,1,,")
		require.Equal(t, events.Failed, upload(t, r.Admin, []byte("no,header\n"), events.ImportOptions{}).Status)
		tasks := make([]*events.Task, len(cases))
		for i, c := range cases {
			c.request.Format = events.FormatCSV
			tasks[i] = settle(t, r.As(before[i].Name), begin(t, r.As(before[i].Name), c.request), events.Success)
			require.NotEmpty(t, tasks[i].DownloadURL, i)
			if c.released {
				r.forgetNeeds(tasks[i].TaskID)
			}
		}
		r.Stop()

		next := nodetest.Start(t, func(s *settings.Settings) { *s = r.Settings; s.Principals = nil }, with(after...))
		for i, c := range cases {
			got := send(t, http.MethodGet, strings.Replace(tasks[i].DownloadURL, r.URL, next.URL, 1), "")
			task := taskOf(t, next.Admin, tasks[i].TaskID)
			require.Equal(t, c.lost == "", task.DownloadURL != "", "case %d: %s", i, task.ErrorMessage)
			if c.lost == "" {
				require.Equal(t, 200, got.status, i)
				continue
			}
			require.Contains(t, decode[events.Error](t, got, 403).Message, c.lost, i)
			require.Contains(t, task.ErrorMessage, c.lost, i)
			page, err := next.Admin.Audit(t.Context(), client.AuditQuery{Principal: after[i].Name, Action: "refusal"})
			require.NoError(t, err)
			require.Len(t, page.Items, 1, i)
		}
	})
}

func (r rig) forgetNeeds(taskID string) {
	driver := "mysql"
	dsn, file, err := r.Store.DB.Location(r.t.Context())
	require.NoError(r.t, err)
	if dsn == "" {
		driver, dsn = "sqlite", file+"?_pragma=busy_timeout(60000)"
	}
	db, err := sql.Open(driver, dsn)
	require.NoError(r.t, err)
	defer db.Close()
	_, err = db.Exec("DELETE FROM export_needs WHERE blob_key LIKE ?", "%"+taskID+"%")
	require.NoError(r.t, err)
}
