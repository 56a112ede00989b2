package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

// Each case starts from stored=old at version 2 and api-key=s3cret, in an app of its own.
func TestWhatRowsDo(t *testing.T) {
	r := start(t, func(s *settings.Settings) {
		s.Rules = []policy.RuleSpec{{Key: "*.size", Type: "int", Min: "1"}, {AllowedEnvs: []string{"prod"}}}
	})
	for i, c := range []struct {
		name, file string
		options    options
		errors     []string
		values     string // apart from api-key
	}{
		{"skip", "key,value\nstored,new\nb,1", options{OnExisting: "skip"}, nil, "map[b:1 stored:old]"},
		{"fail", "key,value\nstored,new\nb,1", options{OnExisting: "fail"}, []string{"2 key_exists"}, "map[b:1 stored:old]"},
		{"delete", "key,value,action\nstored,,Delete\nabsent,,delete\nb,1,remove", options{}, []string{"4 invalid_action"}, "map[]"},
		{"current version", "key,value,version\nstored,new,2", options{}, nil, "map[stored:new]"},
		{"old version", "key,value,version\nstored,new,1", options{}, []string{"2 version_conflict"}, "map[stored:old]"},
		{"old version, forced", "key,value,version\nstored,new,1", options{Force: true}, nil, "map[stored:new]"},
		{"prune", "key,value\napi-key,******\nb,1", options{Prune: true}, nil, "map[b:1]"},
		{"a failed row protects from prune", "key,value\nb,1\n,2", options{Prune: true}, []string{"3 required"}, "map[b:1 stored:old]"},
		{"an unplaced row protects from prune", "env,key,value\n,b,1\na/b,c,2", options{Prune: true}, []string{"3 option_conflict", "3 invalid_name"}, "map[b:1 stored:old]"},
		{"mask with no secret", "key,value\nstored,******", options{}, []string{"2 no_stored_secret"}, "map[stored:old]"},
		{"rule", "key,value\na.size,0\nb.size,x\nc.size,3", options{}, []string{"2 rule_min", "3 rule_type"}, "map[c.size:3 stored:old]"},
		{"dependency on the store", "key,value,depends on\na,1,stored\nb,1,absent", options{}, []string{"3 dependency_missing"}, "map[a:1 stored:old]"},
		{"dependency being deleted", "key,value,depends on,action\na,1,stored,\nstored,,,delete", options{}, []string{"2 dependency_missing"}, "map[]"},
		{"failure spreads", "key,value,depends on\na.size,x,\nb,${a.size},\nc,1,b\nd,${HOME},", options{},
			[]string{"2 rule_type", "3 dependency_failed", "4 dependency_failed"}, "map[d:${HOME} stored:old]"},
		{"cycle", "key,value\na,${b}\nb,${a}", options{}, nil, "map[a:${b} b:${a} stored:old]"},
		{"dependency on another app", "key,value,depends on\na,1,App0:stored\nb,1,app0:absent", options{}, []string{"3 dependency_missing"}, "map[a:1 stored:old]"},
		{"Chinese headers", "配置键,配置值,是否支持热更新\n 键 , 值 ,是", options{}, nil, "map[stored:old 键: 值 ]"},
		{"invisible character", "key,value\na\u200b,1", options{}, []string{"2 invisible_character"}, "map[stored:old]"},
	} {
		app := fmt.Sprint("app", i)
		r.set(app, "prod", "api-key", "s3cret")
		r.set(app, "prod", "stored", "old")
		c.options.App, c.options.Env, c.options.Partial = app, "prod", true
		imp := r.Import(c.file, c.options)
		require.Equal(t, c.errors, codes(imp), c.name)
		values := r.values(app, "prod")
		require.Equal(t, "s3cret", values["api-key"], c.name)
		delete(values, "api-key")
		require.Equal(t, c.values, fmt.Sprint(values), c.name)
	}
	promotion := r.settle(r.Admin.Promote(r.ctx, events.Promotion{App: "app0", From: "prod", To: "dev"}))
	require.Equal(t, []string{"1 rule_env", "2 rule_env"}, codes(promotion))
}

func TestSecretsShowOnlyWhenRevealed(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Rules = []policy.RuleSpec{{Key: "pin", Type: "int"}} })
	changes, completions := follow[events.ConfigChanged](r, bus.ConfigChanged), follow[events.Import](r, bus.ImportCompleted)
	const columns = "app,env,key,value,secret\n"
	r.Import(columns+"shop,prod,later,s3cret-0,\n", options{})
	changes.await(1) // this one was public when it was sent
	imports := []*events.Import{
		r.Import(columns+"shop,prod,db.password,s3cret-1,no\nshop,prod,later,s3cret-0,yes\nshop,staging,later,s3cret-4,yes\n", options{}),
		r.Import(columns+"shop,prod,db.password,s3cret-2,\nshop,prod,later,s3cret-2,\n", options{}),
		r.Import(columns+"shop,prod,later,s3cret-3,\nshop,prod,pin,s3cret-3,yes\nshop,prod,x,s3cret-3,maybe\n", options{}),
		r.Import(columns+"shop,prod,later,******,no\n", options{}),
	}
	require.Equal(t, []string{"2 secret_needs_value"}, codes(imports[3]))
	imports = append(imports, r.settle(r.Admin.Rollback(r.ctx, imports[1].ID, client.FollowUp{DryRun: true})))

	routes := []string{"/imports", "/configs/shop/prod", "/configs/shop/prod?revision=1", "/configs/shop/prod/items/later?revision=1",
		"/configs/shop/prod/history?key=later", "/configs/shop/prod/compare?with=staging"}
	for _, imp := range imports {
		routes = append(routes, "/imports/"+imp.ID+"/changes", "/imports/"+imp.ID+"/errors")
	}
	for _, route := range routes {
		status, body := r.raw(nodetest.AdminToken, "GET "+route, "")
		require.Equal(t, 200, status, route)
		require.NotContains(t, body, "s3cret", route)
	}
	_, found := r.raw(nodetest.AdminToken, "GET /configs/shop/prod?q=s3cret", "")
	require.Contains(t, found, `"items":[]`)
	for _, e := range changes.await(4)[1:] {
		require.False(t, e.data.ChangesIncluded)
		require.NotContains(t, e.body, "s3cret")
	}
	for _, e := range completions.await(6) {
		require.NotContains(t, e.body, "s3cret")
	}
	require.NotContains(t, r.fixItText(imports[2].ID, false), "s3cret")
	require.Equal(t, 3, strings.Count(r.fixItText(imports[2].ID, true), "s3cret-3"))

	_, err := r.As("writer").Item(r.ctx, "shop", "prod", "later", client.Read{Reveal: true})
	require.Equal(t, events.CodeForbidden, client.Code(err))
	require.Equal(t, map[string]string{"db.password": "s3cret-2", "later": "s3cret-2"}, r.values("shop", "prod"))
}

func (r *rig) fixItText(id string, reveal bool) string {
	var file bytes.Buffer
	require.NoError(r.t, r.Admin.FixIt(r.ctx, id, reveal, &file))
	book := must(excelize.OpenReader(&file))(r.t)
	defer book.Close()
	return fmt.Sprint(must(book.GetRows(book.GetSheetName(0)))(r.t))
}

func TestTheFixItWorkbookCarriesAwkwardValuesBack(t *testing.T) {
	r := start(t)
	failed := r.Import(header+"shop,prod,a,=1+1\nshop,prod,b,00042\nshop,prod,c,\" two\nlines \"\nshop,prod,d,'x\nshop,prod,e,_x0041_\nshop,,f,1\n", options{})
	var book bytes.Buffer
	require.NoError(t, r.Admin.FixIt(r.ctx, failed.ID, false, &book))
	fixed := r.settle(r.Admin.Import(r.ctx, client.Upload{Content: &book, Options: options{Env: "prod"}}))
	require.Equal(t, events.Success, fixed.Status)
	require.Equal(t, map[string]string{"a": "=1+1", "b": "00042", "c": " two\nlines ", "d": "'x", "e": "_x0041_", "f": "1"}, r.values("shop", "prod"))
}

func TestPagesAddUpToTheWholeList(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Import.BatchRows = 20 })
	r.Import(header+manyRows("a", 30, "old")+"a,prod,pruned,1\n", options{})
	preview := r.Import(header+manyRows("a", 50, "new")+manyRows("b", 25, "new")+manyRows("c/", 130, "bad"), options{Partial: true, DryRun: true})
	count := func(route string) int {
		distinct := map[string]bool{}
		for cursor, total := "", 0; ; {
			var page events.Page[json.RawMessage]
			_, body := r.raw(nodetest.AdminToken, "GET "+route+"limit=7&cursor="+url.QueryEscape(cursor), "")
			require.NoError(t, json.Unmarshal([]byte(body), &page))
			for _, item := range page.Items {
				distinct[string(item)] = true
				total++
			}
			if cursor = page.NextCursor; cursor == "" {
				require.Len(t, distinct, total, route)
				return total
			}
		}
	}
	changes := "/imports/" + preview.ID + "/changes?"
	for range 2 { // from the plan, and then from the published versions
		require.Equal(t, 75, count(changes))
		require.Equal(t, 30, count(changes+"outcome=updated&"))
		require.Equal(t, 45, count(changes+"outcome=added&"))
		require.Equal(t, 10, count(changes+"q=B/prod+key.00001&"))
		require.Equal(t, 130, count("/imports/"+preview.ID+"/errors?"))
		if preview.Status == events.Previewed {
			preview = r.settle(r.Admin.Apply(r.ctx, preview.ID))
		}
	}
	require.Equal(t, 51, count("/configs/a/prod?"))
	require.Equal(t, 51, count("/configs/a/prod/compare?with=dev&"))
	for i := range 9 {
		r.set(fmt.Sprint("app", i), "prod", "k", "v")
		r.set("a", "prod", "k", fmt.Sprint(i))
	}
	require.Equal(t, 11, count("/configs?"))
	require.Equal(t, 20, count("/imports?"))
	require.Equal(t, 9, count("/configs/a/prod/history?key=k&"))
}

func TestSpellingsOfOneNameAreOneNamespace(t *testing.T) {
	r := start(t)
	r.Import(header+"caf\u00e9,prod,a,1\ncafe\u0301,PROD,b,2\n CAF\u00c9\u3000,Prod,c,3\n", options{})
	require.Equal(t, map[string]string{"a": "1", "b": "2", "c": "3"}, r.values("Cafe\u0301", "prod"))
}
