package api

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store/cleanup"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

// teams adds one who reads everything and writes only shop, and one who has shop/dev alone.
func teams(s *settings.Settings) {
	read, write := []auth.Action{auth.Read}, []auth.Action{auth.Write}
	for name, grants := range map[string][]auth.Grant{
		"shop-writer": {{App: "*", Env: "*", Allow: read}, {App: "shop", Env: "*", Allow: write}},
		"dev-team":    {{App: "shop", Env: "dev", Allow: write}},
	} {
		s.Principals = append(s.Principals, auth.Principal{Name: name, Tokens: []string{auth.Hash(name)}, Grants: grants})
	}
}

// moment returns a time that nothing published so far is after, and nothing published later is at or before.
func moment() time.Time {
	time.Sleep(2 * time.Millisecond)
	defer time.Sleep(2 * time.Millisecond)
	return time.Now()
}

func rfc(at time.Time) string { return at.Format(time.RFC3339Nano) }

func (r *rig) record(id string) *events.Import { return must(r.Admin.GetImport(r.ctx, id, 0))(r.t) }

func TestSeveralChangesAreRolledBackNewestFirst(t *testing.T) {
	r := start(t)
	r.set("shop", "prod", "a", "0")
	ids := []string{r.set("shop", "prod", "a", "1").ImportID, r.set("shop", "prod", "a", "2").ImportID}
	ids = append(ids, must(r.Admin.Delete(r.ctx, "shop", "prod", "a", client.AnyVersion))(t).ImportID)
	ids = append(ids, r.set("shop", "prod", "a", "4").ImportID)
	var last *events.Import
	for _, id := range slices.Backward(ids) {
		last = r.settle(r.Admin.Rollback(r.ctx, id, client.FollowUp{}))
		require.Equal(t, events.Success, last.Status, last.Errors)
		require.Equal(t, last.ID, r.record(id).RolledBackBy)
	}
	require.Equal(t, map[string]string{"a": "0"}, r.values("shop", "prod"))

	redone := r.settle(r.Admin.Rollback(r.ctx, last.ID, client.FollowUp{}))
	require.Empty(t, r.record(ids[0]).RolledBackBy)
	require.Equal(t, redone.ID, r.record(last.ID).RolledBackBy)
}

func TestAConflictSaysWhoChangedTheKeyWhenAndToWhat(t *testing.T) {
	r := start(t)
	imp := r.Import(header+"shop,prod,a,1\nshop,prod,b,1\nshop,prod,c,1\nshop,prod,d,1\n", options{})
	r.settle(r.As("writer").Import(r.ctx, upload("app,env,key,value,secret,action\n"+
		"shop,prod,a,later,,\nshop,prod,b,,,delete\nshop,prod,c,hunter2,yes,\n", options{})))
	r.set("shop", "prod", "b", "again")
	must(r.As("writer").Delete(r.ctx, "shop", "prod", "b", client.AnyVersion))(t)

	failed := r.settle(r.Admin.Rollback(r.ctx, imp.ID, client.FollowUp{}))
	require.Len(t, failed.Errors, 2, "b is gone already, which is what the rollback wants")
	require.Regexp(t, `^writer set it to "later" at 2\S+Z; `, failed.Errors[0].Message)
	require.Regexp(t, `^writer changed this secret at 2\S+Z; `, failed.Errors[1].Message)
	require.Equal(t, failed.Errors, must(r.Admin.Errors(r.ctx, failed.ID, client.Paging{}))(t).Items)
	require.Empty(t, r.record(imp.ID).RolledBackBy)

	must(r.Admin.Set(r.ctx, "shop", "prod", "a", events.Edit{Value: "later", Secret: new(true)}, client.AnyVersion))(t)
	_, shown := r.raw("writer", "GET /imports/"+failed.ID, "")
	require.NotContains(t, shown, "later", "the value has become a secret")

	rest := r.settle(r.Admin.Retry(r.ctx, failed.ID, client.FollowUp{Partial: true}))
	require.Equal(t, rest.ID, r.record(imp.ID).RolledBackBy)
}

func TestARestoreKeepsToItsOperatorsGrantsAndSaysWhatItLeaves(t *testing.T) {
	r := start(t, teams)
	r.Import(header+"shop,dev,a,1\nbank,dev,a,1\n", options{})
	then := rfc(moment())
	r.Import(header+"shop,dev,a,2\nbank,dev,a,2\nshop,new,b,2\n", options{})

	writer := r.As("writer")
	preview := r.settle(writer.Restore(r.ctx, events.Restoration{To: then}))
	require.Equal(t, events.Counts{Total: 2, Updated: 1, Deleted: 1}, preview.Counts)
	require.Equal(t, []string{"some imports since then (1) also changed namespaces outside this restore, and those changes stay"},
		preview.Warnings)
	whole := r.settle(r.Admin.Restore(r.ctx, events.Restoration{To: then}))
	require.Empty(t, whole.Warnings)

	refused := r.settle(r.As("shop-writer").Restore(r.ctx, events.Restoration{To: then}))
	require.Equal(t, []string{"0 not_writable"}, codes(refused))
	require.Contains(t, refused.ErrorMessage, "bank/dev")

	restored := r.settle(writer.Apply(r.ctx, preview.ID))
	require.Equal(t, []map[string]string{{"a": "1"}, {}, {"a": "2"}},
		[]map[string]string{r.values("shop", "dev"), r.values("shop", "new"), r.values("bank", "dev")})
	requireCode(t, events.CodeStale)(r.Admin.Apply(r.ctx, whole.ID))
	r.settle(writer.Rollback(r.ctx, restored.ID, client.FollowUp{}))
	require.Equal(t, map[string]string{"b": "2"}, r.values("shop", "new"))

	nothing := r.settle(r.Admin.Restore(r.ctx, events.Restoration{To: rfc(moment())}))
	require.Equal(t, []string{"none of the chosen namespaces has changed since then"}, nothing.Warnings)
	for _, bad := range []events.Restoration{
		{}, {To: "yesterday"}, {To: "2999-01-01T00:00:00Z"}, {To: "1h", Revision: 1},
		{Revision: 1, App: "shop"}, {To: "1h", App: "shop/dev"},
	} {
		requireCode(t, events.CodeInvalid)(r.Admin.Restore(r.ctx, bad))
	}
	requireCode(t, events.CodeNotFound)(r.Admin.Restore(r.ctx, events.Restoration{App: "bank", Env: "dev", Revision: 3}))
}

func TestARestoreNamesTheNamespacesWhoseHistoryIsGone(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,prod,a,1\nbank,prod,a,1\n", options{})
	then := rfc(moment())
	r.set("shop", "prod", "a", "2")
	r.set("shop", "prod", "a", "3")
	r.set("bank", "prod", "a", "2")
	wait.Until(t, "every event is sent", func() bool { return must(health.Drained(r.ctx, r.Store))(t) })
	for _, trimming := range must(cleanup.Trimmings(r.ctx, r.Store, 0, 10, 0, 1))(t) {
		for trimming.Due() {
			must(cleanup.Trim(r.ctx, r.Store, &trimming))(t)
		}
	}

	refused := r.settle(r.Admin.Restore(r.ctx, events.Restoration{To: then}))
	require.Equal(t, []string{"0 history_gone"}, codes(refused))
	require.Contains(t, refused.ErrorMessage, "shop/prod")
	rest := r.settle(r.Admin.Restore(r.ctx, events.Restoration{To: then, Partial: true}))
	require.Equal(t, events.Counts{Total: 1, Updated: 1}, rest.Counts)
	require.Contains(t, rest.Warnings[0], "retention has removed their history: shop/prod")
	require.Equal(t, 2, r.settle(r.Admin.Restore(r.ctx, events.Restoration{To: "1h"})).Counts.Deleted, "before any history, all was empty")
}

func TestImportsAreFilteredByTimeNamespaceAuthorAndKind(t *testing.T) {
	r := start(t)
	early := r.settle(r.As("writer").Import(r.ctx, upload(header+"shop,dev,a,1\n", options{DryRun: true})))
	file := r.Import(header+"bank,prod,a,1\nshop,prod,a,1\n", options{})
	then := moment()
	edit := r.set("bank", "dev", "a", "1").ImportID
	r.settle(r.Admin.Apply(r.ctx, early.ID))
	for want, q := range map[*[]string]client.ImportQuery{
		{edit, early.ID}:    {Since: then},
		{file.ID}:           {Until: then},
		{file.ID, early.ID}: {App: "Sh*"},
		{edit}:              {App: "bank", Env: "dev"},
		{early.ID}:          {Author: "writer"},
		{edit}:              {Kind: events.KindEdit, Author: "admin"},
	} {
		var got []string
		for _, imp := range must(r.Admin.Imports(r.ctx, q))(t).Items {
			got = append(got, imp.ID)
		}
		require.Equal(t, *want, got, "%+v", q)
	}
}

func TestAnImportWithAStrayRowStaysVisibleToItsAuthorAndItsTeam(t *testing.T) {
	r := start(t, teams)
	file := header + "shop,dev,a,1\nbank,,private,1\n"
	preview := r.settle(r.As("writer").Import(r.ctx, upload(file, options{DryRun: true, Partial: true})))
	team := r.As("dev-team")
	requireCode(t, events.CodeNotFound)(team.GetImport(r.ctx, preview.ID, 0))
	require.Equal(t, events.Partial, r.settle(r.Admin.Apply(r.ctx, preview.ID)).Status)

	for token, key := range map[string]string{"writer": "private", "dev-team": ""} {
		listed := must(r.As(token).Imports(r.ctx, client.ImportQuery{}))(t).Items
		require.Len(t, listed, 1, token)
		require.Equal(t, key, listed[0].Errors[0].Key)
		require.Equal(t, key, must(r.As(token).Errors(r.ctx, preview.ID, client.Paging{}))(t).Items[0].Key)
	}
	requireCode(t, events.CodeForbidden)(team.Retry(r.ctx, preview.ID, client.FollowUp{}))
	status, _ := r.raw("dev-team", "GET /imports/"+preview.ID+"/fixit", "")
	require.Equal(t, 403, status)
	require.Equal(t, events.Success, r.settle(team.Rollback(r.ctx, preview.ID, client.FollowUp{})).Status)
}
