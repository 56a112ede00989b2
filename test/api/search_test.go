package api

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

const hosts = header + "bank,prod,url,db-1/bank\nshop,dev,url,DB-1/dev\nshop,prod,db-1.port,1\n" +
	"shop,prod,db.password,db-1-hunter2\nshop,prod,url,db-1/a db-1/b\n"

func (r *rig) found(c *client.Client, q client.SearchQuery) (all []string) {
	for q.Limit = 2; ; {
		page := must(c.Search(r.ctx, q))(r.t)
		for _, m := range page.Items {
			all = append(all, m.App+"/"+m.Env+" "+m.Key)
		}
		if q.Cursor = page.NextCursor; q.Cursor == "" {
			return all
		}
	}
}

func TestASearchFindsWhatItsCallerMaySee(t *testing.T) {
	r := start(t)
	r.Import(hosts, options{})
	require.Equal(t, []string{"bank/prod url", "shop/dev url", "shop/prod db-1.port", "shop/prod url"},
		r.found(r.Admin, client.SearchQuery{Text: "db-1"}))
	require.Equal(t, []string{"shop/prod db-1.port", "shop/prod url"}, r.found(r.As("reader"), client.SearchQuery{Text: "db-1"}))
	require.Equal(t, []string{"shop/dev url"}, r.found(r.Admin, client.SearchQuery{Text: "db-1", App: "S*", Env: "dev"}))
	require.Empty(t, r.found(r.Admin, client.SearchQuery{Text: "%"}))
	require.Empty(t, r.found(r.Admin, client.SearchQuery{Text: "hunter2"}))
	require.Empty(t, r.found(r.As("stranger"), client.SearchQuery{Text: "hunter2", Reveal: true}))
	require.True(t, must(r.Admin.Search(r.ctx, client.SearchQuery{Text: "password"}))(t).Items[0].Masked)
	requireCode(t, events.CodeForbidden)(r.As("writer").Search(r.ctx, client.SearchQuery{Text: "hunter2", Reveal: true}))
	require.Empty(t, r.audited(r.Admin, client.AuditQuery{Action: "reveal"}))

	require.Empty(t, r.found(r.Admin, client.SearchQuery{Text: "a wrong guess", Reveal: true}))
	require.Equal(t, []string{"admin reveal shop/prod@0 search"}, r.audited(r.Admin, client.AuditQuery{Action: "reveal"}))
	require.Equal(t, []string{"shop/prod db.password"}, r.found(r.Admin, client.SearchQuery{Text: "hunter2", Reveal: true}))
}

func TestAReplacementChangesVisibleValuesInTheSameCase(t *testing.T) {
	r := start(t, teams)
	r.Import(hosts, options{})
	asked := events.Replacement{Old: "db-1", New: "db-2"}
	require.Equal(t, []string{"0 not_writable"}, codes(r.settle(r.As("shop-writer").Replace(r.ctx, asked))))
	require.Zero(t, r.settle(r.As("stranger").Replace(r.ctx, asked)).Counts.Total)
	r.settle(r.Admin.Apply(r.ctx, r.settle(r.As("writer").Replace(r.ctx, asked)).ID))
	require.Equal(t, map[string]string{"db-1.port": "1", "db.password": "db-1-hunter2", "url": "db-2/a db-2/b"}, r.values("shop", "prod"))
	require.Equal(t, []string{"DB-1/dev", "db-1/bank"}, []string{r.values("shop", "dev")["url"], r.values("bank", "prod")["url"]})

	rotation := r.settle(r.Admin.Replace(r.ctx, events.Replacement{Old: "db-1-hunter2", New: "db-1-swordfish", Reveal: true}))
	require.Contains(t, r.audited(r.Admin, client.AuditQuery{Action: "reveal"}), "admin reveal shop/prod@0 replacement")
	for _, route := range []string{"", "/changes", "/fixit"} {
		_, body := r.raw("writer", "GET /imports/"+rotation.ID+route, "")
		require.NotRegexp(t, "hunter2|swordfish", unzipped(t, body), route)
	}
	r.settle(r.Admin.Apply(r.ctx, rotation.ID))
	require.Equal(t, "db-1-swordfish", r.values("shop", "prod")["db.password"])

	r.set("shop", "dev", "long", strings.Repeat("x", 100_000))
	require.Equal(t, []string{"1 grows_too_long"}, codes(r.settle(r.Admin.Replace(r.ctx, events.Replacement{Old: "x", New: "xx"}))))
	requireCode(t, events.CodeInvalid)(r.Admin.Replace(r.ctx, events.Replacement{New: "x"}))
}

func TestARetiredAppLeavesTheListsAndKeepsItsHistory(t *testing.T) {
	r := start(t)
	r.Import(hosts+"shop,empty,a,1\nshopping,prod,a,1\n", options{})
	must(r.Admin.Delete(r.ctx, "shop", "empty", "a", client.AnyVersion))(t)
	listed := func() (names []string) {
		for _, ns := range must(r.Admin.Namespaces(r.ctx, "", client.Paging{}))(t).Items {
			names = append(names, ns.App+"/"+ns.Env)
		}
		return names
	}
	retire := func(asked events.Retirement) *events.Import {
		return r.settle(r.Admin.Apply(r.ctx, r.settle(r.As("writer").Retire(r.ctx, asked)).ID))
	}
	retire(events.Retirement{App: "shop", Env: "empty"})
	require.NotContains(t, listed(), "shop/empty")
	retirement := retire(events.Retirement{App: "Shop"})
	require.Equal(t, events.Counts{Total: 4, Deleted: 4}, retirement.Counts)
	require.Equal(t, []string{"bank/prod", "shopping/prod"}, listed())
	require.Len(t, must(r.Admin.History(r.ctx, "shop", "dev", "url", false, client.Paging{}))(t).Items, 2)
	_, all := r.raw("writer", "GET /configs?retired=true", "")
	require.Contains(t, all, "empty")

	must(r.Store.Recover(r.ctx, "a-recovery"))(t)
	require.Equal(t, []string{"bank/prod", "shopping/prod"}, listed())
	r.settle(r.Admin.Rollback(r.ctx, retirement.ID, client.FollowUp{}))
	require.Equal(t, []string{"bank/prod", "shop/dev", "shop/prod", "shopping/prod"}, listed())
	require.Equal(t, "db-1-hunter2", r.values("shop", "prod")["db.password"])
}

func TestAnEditWithoutAValueKeepsTheStoredOne(t *testing.T) {
	r := start(t, protected)
	r.Import(header+"shop,dev,a,1\nshop,dev,db.password,hunter2\n", options{})
	r.publishApproved("shop,prod,a,1\n")
	for path, want := range map[string]int{"dev/items/a": 200, "dev/items/db.password": 200, "dev/items/absent": 400, "prod/items/a": 202} {
		status, body := r.raw("writer", "PUT /configs/shop/"+path, `{"description":"new"}`)
		require.Equal(t, want, status, body)
	}
	r.approve("bob", &must(r.Admin.Imports(r.ctx, client.ImportQuery{Status: events.Proposed}))(t).Items[0])
	require.Equal(t, map[string]string{"a": "1", "db.password": "hunter2"}, r.values("shop", "dev"))
	item := must(r.Admin.Item(r.ctx, "shop", "prod", "a", client.Read{}))(t)
	require.Equal(t, []string{"1", "new"}, []string{*item.Value, item.Description})
}

func TestANearNameIsSuggestedOnlyIfItsCallerMayReadIt(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,prod,a,1\nothers,prod,a,1\n", options{})
	warning := func(token, app, env string) string {
		return must(r.As(token).Set(r.ctx, app, env, "b", events.Edit{Value: "1"}, client.AnyVersion))(t).Warning
	}
	require.Empty(t, warning("writer", "shop", "prod"))
	require.Contains(t, warning("writer", "shop", "prdo"), "shop/prdo is a new namespace; did you mean shop/prod?")
	require.Empty(t, warning("writer", "shop", "prdo"))
	require.Equal(t, "other/prod is a new namespace", warning("stranger", "other", "prod"))
}
