package api

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

// rule says what a route answers to a principal whose grants are all on another app.
// With 200, the answer must show nothing of shop's.
type rule struct {
	status      int
	query, body string
	// open marks a route that takes no token: it takes a signature, or is how a token is got.
	open bool
}

const exportItems = `{"reportCode":"CONFIG_ITEMS","format":"csv"}`

var rulesByRoute = map[string]rule{
	"POST /imports":                           {status: 400}, // what its rows may do is tested below
	"GET /imports":                            {status: 200},
	"GET /imports/{id}":                       {status: 404},
	"GET /imports/{id}/changes":               {status: 404},
	"GET /imports/{id}/errors":                {status: 404},
	"GET /imports/{id}/fixit":                 {status: 404},
	"GET /imports/{id}/instances":             {status: 404},
	"POST /imports/{id}/apply":                {status: 404},
	"POST /imports/{id}/approve":              {status: 404},
	"POST /imports/{id}/reject":               {status: 404},
	"POST /imports/{id}/advance":              {status: 404},
	"POST /imports/{id}/cancel":               {status: 404},
	"POST /imports/{id}/retry":                {status: 404},
	"POST /imports/{id}/rollback":             {status: 404},
	"POST /promotions":                        {status: 403, body: `{"app":"shop","from":"prod","to":"dev"}`},
	"POST /restorations":                      {status: 403, body: `{"app":"shop","env":"prod","revision":1}`},
	"POST /replacements":                      {status: 202, body: `{"old":"1","new":"2"}`}, // it will find nothing
	"POST /retirements":                       {status: 404, body: `{"app":"shop"}`},
	"GET /search":                             {status: 200, query: "?q=a"},
	"GET /configs":                            {status: 200},
	"GET /configs/{app}/{env}":                {status: 403, query: "?after=0&wait=1s"},
	"GET /configs/{app}/{env}/compare":        {status: 403, query: "?with=dev"},
	"GET /configs/{app}/{env}/layers":         {status: 403},
	"GET /configs/{app}/{env}/history":        {status: 403, query: "?key=a"},
	"GET /configs/{app}/{env}/items/{key}":    {status: 403},
	"PUT /configs/{app}/{env}/items/{key}":    {status: 403, body: `{"value":"2"}`},
	"DELETE /configs/{app}/{env}/items/{key}": {status: 403},
	"GET /access/{app}/{env}":                 {status: 403},
	"GET /reach/{app}/{env}":                  {status: 403},
	"POST /lists":                             {status: 403, body: `{"app":"shop","env":"prod","key":"a","revision":1,"elements":[]}`},
	"GET /audit":                              {status: 403},
	"GET /resolved/{app}/{envs}":              {status: 403, query: "?wait=1s"},
	"GET /resolved/{app}/{envs}/files/{name}": {status: 403},
	"GET /instances":                          {status: 403, query: "?app=shop&env=prod"},
	"GET /me":                                 {status: 200},
	"GET /sign-in":                            {status: 200, open: true},
	"POST /sign-in/start":                     {status: 400, open: true, body: `{}`},
	"POST /sign-in/finish":                    {status: 400, open: true, body: `{}`},
	"POST /sign-in/refresh":                   {status: 400, open: true, body: `{}`},
	"GET /template":                           {status: 200},
	"GET /reports":                            {status: 200},
	"POST /reports/export":                    {status: 200, body: `{"reportCode":"CONFIG_CHANGES","format":"csv"}`},
	"POST /reports/export/async":              {status: 202, body: exportItems},
	"GET /reports/export/tasks":               {status: 200},
	"GET /reports/export/tasks/{taskId}":      {status: 404},
	"GET /reports/export/tasks/{taskId}/file": {status: 403, open: true, query: "?expires=9999999999&signature=00"},
	"DELETE /reports/export/tasks/{taskId}":   {status: 404},
}

func TestEveryRouteNeedsATokenAndAGrant(t *testing.T) {
	r := start(t)
	imp := r.Import(header+"shop,prod,a,1\n", options{})
	var task events.Task
	_, body := r.raw(nodetest.AdminToken, "POST /reports/export/async", exportItems)
	require.NoError(t, json.Unmarshal([]byte(body), &task))
	require.NotEmpty(t, task.TaskID, body)
	fill := strings.NewReplacer("{id}", imp.ID, "{app}", "shop", "{env}", "prod", "{envs}", "prod",
		"{key}", "a", "{name}", "a", "{taskId}", task.TaskID)

	routes := r.routes()
	for _, route := range routes {
		rule, known := rulesByRoute[route]
		require.True(t, known, "%s needs a rule in this test", route)
		for token, want := range map[string]int{"": 401, "wrong": 401, "stranger": rule.status} {
			if rule.open {
				want = rule.status
			}
			status, body := r.raw(token, fill.Replace(route)+rule.query, rule.body)
			require.Equal(t, want, status, "%s as %q: %s", route, token, body)
			for _, private := range []string{"shop", imp.ID, task.TaskID} {
				require.False(t, status == 200 && strings.Contains(body, private), "%s shows %s", route, private)
			}
		}
	}
	require.Len(t, rulesByRoute, len(routes))
	require.Equal(t, map[string]string{"a": "1"}, r.values("shop", "prod"))
}

func TestIndirectWaysInAreChecked(t *testing.T) {
	r := start(t)
	reader, writer, stranger := r.As("reader"), r.As("writer"), r.As("stranger")
	code := func(_ any, err error) int { return client.Code(err) }
	shop := r.Import(header+"shop,prod,a,1\n", options{})
	both := r.Import(header+"shop,prod,b,1\nbank,prod,b,1\n", options{})
	preview := r.Import(header+"shop,prod,c,1\n", options{DryRun: true})

	require.Len(t, must(reader.Changes(r.ctx, shop.ID, false, client.Paging{}))(t).Items, 1)
	require.Equal(t, events.CodeForbidden, code(reader.Rollback(r.ctx, shop.ID, client.FollowUp{})))
	require.Equal(t, events.CodeForbidden, code(reader.Apply(r.ctx, preview.ID)))
	require.Equal(t, events.CodeForbidden, code(reader.Import(r.ctx, upload(header, options{}))))
	require.Equal(t, events.CodeForbidden, code(writer.Changes(r.ctx, shop.ID, true, client.Paging{})))
	require.Equal(t, events.CodeNotFound, code(writer.Changes(r.ctx, both.ID, false, client.Paging{})))
	require.Equal(t, events.CodeNotFound, code(writer.Rollback(r.ctx, both.ID, client.FollowUp{})))

	// A preview must not tell whether a guess at another app's key or value is right.
	for _, guess := range []string{"a,1", "a,2", "absent,1"} {
		imp := r.settle(stranger.Import(r.ctx, upload(header+"other,prod,x,1\nshop,prod,"+guess+"\n", options{Partial: true, DryRun: true})))
		require.Equal(t, events.Failed, imp.Status)
		require.Equal(t, []string{"3 forbidden"}, codes(imp))
		imp = r.settle(stranger.Import(r.ctx, upload("app,env,key,depends on,value\nother,prod,x,shop:"+guess+"\n", options{})))
		require.Equal(t, []string{"2 dependency_unreadable"}, codes(imp))
	}
	require.Nil(t, r.values("other", "prod"))

	require.Equal(t, "writer", r.settle(writer.Apply(r.ctx, preview.ID)).Operator)
	require.Equal(t, "writer", must(reader.History(r.ctx, "shop", "prod", "c", false, client.Paging{}))(t).Items[0].Operator)
}
