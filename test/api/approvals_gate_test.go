package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

// A way asks, as the admin, for a change to an app's prod, where the key a is 1. last is the import that set it.
type way func(r *rig, app string, last *events.Import) (*events.Import, error)

func rawWay(route, body string) way {
	return func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		status, answer := r.raw(nodetest.AdminToken, strings.Replace(route, "{app}", app, 1), body)
		require.Equal(r.t, http.StatusAccepted, status, answer)
		imp := &events.Import{}
		return imp, json.Unmarshal([]byte(answer), imp)
	}
}

// waysToWrite has every route that is not a GET, and every event that Sluice receives. Nil means that it starts no change.
var waysToWrite = map[string]way{
	"POST /imports": func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		return r.Admin.Import(r.ctx, upload(header+app+",prod,a,2\n", options{}))
	},
	"PUT /configs/{app}/{env}/items/{key}":    rawWay("PUT /configs/{app}/prod/items/a", `{"value":"2"}`),
	"DELETE /configs/{app}/{env}/items/{key}": rawWay("DELETE /configs/{app}/prod/items/a", ""),
	"POST /imports/{id}/apply": func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		return r.Admin.Apply(r.ctx, r.Import(header+app+",prod,a,2\n", options{DryRun: true}).ID)
	},
	"POST /imports/{id}/retry": func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		return r.Admin.Retry(r.ctx, r.Import(header+app+",prod,a,2\n"+app+",prod,,3\n", options{}).ID, client.FollowUp{Partial: true})
	},
	"POST /imports/{id}/rollback": func(r *rig, _ string, last *events.Import) (*events.Import, error) {
		return r.Admin.Rollback(r.ctx, last.ID, client.FollowUp{Force: true})
	},
	"POST /promotions": func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		r.set(app, "dev", "a", "2")
		return r.Admin.Apply(r.ctx, r.settle(r.Admin.Promote(r.ctx, events.Promotion{App: app, From: "dev", To: "prod"})).ID)
	},
	"POST /restorations": func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		return r.Admin.Apply(r.ctx, r.settle(r.Admin.Restore(r.ctx, events.Restoration{To: "1h", App: app})).ID)
	},
	"POST /replacements": func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		return r.Admin.Apply(r.ctx, r.settle(r.Admin.Replace(r.ctx, events.Replacement{Old: "1", New: "2", App: app})).ID)
	},
	"POST /lists": func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		return r.Admin.Apply(r.ctx, r.editList(nodetest.AdminToken, events.ListEdit{App: app, Env: "prod", Key: "a", Revision: 1}).ID)
	},
	"POST /retirements": func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		return r.Admin.Apply(r.ctx, r.settle(r.Admin.Retire(r.ctx, events.Retirement{App: app})).ID)
	},
	bus.ImportRequested: func(r *rig, app string, _ *events.Import) (*events.Import, error) {
		r.request(erp, "1", `{"items":[{"app":"`+app+`","env":"prod","key":"a","value":"2"}]}`)
		var page *events.Page[events.Import]
		wait.Until(r.t, "the event is an import", func() bool {
			page = must(r.Admin.Imports(r.ctx, client.ImportQuery{Operator: "erp"}))(r.t)
			return len(page.Items) > 0
		})
		return &page.Items[0], nil
	},
	"POST /imports/{id}/approve": nil, "POST /imports/{id}/reject": nil, "POST /imports/{id}/cancel": nil,
	"POST /imports/{id}/advance": nil,
	"POST /reports/export":       nil, "POST /reports/export/async": nil, "DELETE /reports/export/tasks/{taskId}": nil, bus.ExportRequested: nil,
	"POST /sign-in/start": nil, "POST /sign-in/finish": nil, "POST /sign-in/refresh": nil,
}

func TestEveryWayOfWritingToAProtectedNamespaceIsAProposal(t *testing.T) {
	r := start(t, protected)
	offered := slices.DeleteFunc(r.routes(), func(route string) bool { return strings.HasPrefix(route, "GET ") })
	require.ElementsMatch(t, append(offered, receivedTopics(t)...), slices.Collect(maps.Keys(waysToWrite)))

	for name, start := range waysToWrite {
		if start == nil {
			continue
		}
		app := "billing"
		if name != bus.ImportRequested {
			app = strings.NewReplacer(" ", "", "/", "-", "{", "", "}", "").Replace(strings.ToLower(name))
		}
		imp := r.settle(start(r, app, r.publishApproved(app+",prod,a,1\n")))
		require.Equal(t, events.Proposed, imp.Status, "%s: %s", name, imp.ErrorMessage)
		require.Equal(t, map[string]string{"a": "1"}, r.values(app, "prod"), name)

		imp = r.approve("bob", imp)
		require.Equal(t, []string{"bob"}, imp.Approvers, name)
		require.NotEqual(t, "1", r.values(app, "prod")["a"], "%s: %s", name, imp.ErrorMessage)
	}
}

func TestTheLayersBeneathAProtectedEnvAreProtected(t *testing.T) {
	r := start(t, protected)
	for _, layer := range []string{"application,base", "shop,base", "application,prod", "shop,prod.eu"} {
		r.propose("ann", layer+",a,1\n", options{})
	}
	require.Equal(t, events.Success, r.Import(header+"application,dev,a,1\n", options{}).Status)
}

func TestOnlyWhatIsWrittenNeedsApproval(t *testing.T) {
	r := start(t, protected)
	r.publishApproved("shop,prod,a,1\n")
	require.Equal(t, events.Success, r.Import(header+"shop,prod,a,1\nshop,dev,a,2\n", options{}).Status)
	require.Equal(t, int64(1), r.set("shop", "prod", "a", "1").Version)
	require.Equal(t, []string{"shop/prod is protected, so this change needs approval"},
		r.Import(header+"shop,prod,a,2\n", options{DryRun: true}).Warnings)

	// The unprotected half of a proposal waits with the rest.
	imp := r.propose("ann", "shop,prod,a,3\nshop,dev,a,3\n", options{})
	require.Equal(t, "2", r.values("shop", "dev")["a"])
	r.approve("bob", imp)
	require.Equal(t, "3", r.values("shop", "dev")["a"])
}

func TestProposeNeverPublishes(t *testing.T) {
	r := start(t, protected)
	checker, forbidden := r.As("checker"), requireCode(t, events.CodeForbidden)
	last := r.Import(header+"shop,dev,a,1\n", options{})
	preview := r.settle(checker.Import(r.ctx, upload(header+"shop,dev,a,2\n", options{DryRun: true})))
	require.Equal(t, events.Previewed, preview.Status)
	forbidden(checker.Apply(r.ctx, preview.ID))
	forbidden(checker.Set(r.ctx, "shop", "dev", "a", events.Edit{Value: "2"}, client.AnyVersion))
	forbidden(checker.Delete(r.ctx, "shop", "dev", "a", client.AnyVersion))
	failed := r.settle(checker.Import(r.ctx, upload(header+"shop,dev,a,2\nshop,prod,a,2\n", options{})))
	for _, imp := range []*events.Import{
		failed, r.settle(checker.Retry(r.ctx, failed.ID, client.FollowUp{})), r.settle(checker.Rollback(r.ctx, last.ID, client.FollowUp{})),
	} {
		require.Equal(t, events.Failed, imp.Status)
		require.Contains(t, imp.ErrorMessage, "checker has no write grant on shop/dev")
	}
	require.Equal(t, map[string]string{"a": "1"}, r.values("shop", "dev"))

	forbidden(checker.Cancel(r.ctx, r.propose("ann", "shop,prod,a,1\n", options{}).ID))
	require.Equal(t, events.Cancelled, r.settle(checker.Cancel(r.ctx, r.propose("checker", "shop,prod,a,1\n", options{}).ID)).Status)
	require.Equal(t, events.Success, r.approve("cy", r.propose("checker", "shop,prod,a,1\n", options{})).Status)
}

func TestAProposedEditKeepsEverythingThatItSaid(t *testing.T) {
	r := start(t, protected)
	proposed := func(_ *events.Item, err error) *events.Import {
		var proposal *client.ProposedError
		require.ErrorAs(t, err, &proposal)
		return proposal.Import
	}
	edit := events.Edit{Value: " 007 <\"值\">\r\n", Description: new("why"), HotReload: new(true), Secret: new(true)}
	r.approve("bob", proposed(r.Admin.Set(r.ctx, "Shop", "prod", "a/b", edit, 0)))
	r.approve("bob", proposed(r.Admin.Set(r.ctx, "shop", "prod", "a/b", events.Edit{Value: events.Mask, Description: new("")}, 1)))
	item := must(r.Admin.Item(r.ctx, "shop", "prod", "a/b", client.Read{Reveal: true}))(t)
	require.Equal(t, events.Item{Key: "a/b", Value: &edit.Value, HotReload: true, Secret: true, Version: 2, ImportID: item.ImportID}, *item)

	requireCode(t, events.CodeVersionMismatch)(r.Admin.Set(r.ctx, "shop", "prod", "a/b", edit, 1))
	requireCode(t, events.CodeNotFound)(r.Admin.Delete(r.ctx, "shop", "prod", "absent", client.AnyVersion))
	conditional := proposed(r.Admin.Delete(r.ctx, "shop", "prod", "a/b", 2))
	// Without reveal, a right guess at a secret is proposed as a wrong one is.
	proposed(r.As("ann").Set(r.ctx, "shop", "prod", "a/b", events.Edit{Value: edit.Value}, client.AnyVersion))
	r.publishApproved("shop,prod,a/b,newer\n")
	require.Equal(t, 2, r.approve("bob", conditional).Proposal.Round)
}

func TestAnImportIsStoppedIfAProtectedAppIncludesItMeanwhile(t *testing.T) {
	wait.Slow(t)
	r := start(t, protected, slow, func(s *settings.Settings) {
		s.Protect, s.Import.SendWindow = policy.Protection{{App: "shop", Env: "prod"}}, 1
	})
	r.set("mysql", "base", "a", "1")
	open := must(r.As("ann").Import(r.ctx, upload(header+manyRows("mysql", 20, "v"), options{})))(t)
	wait.Until(t, "it has passed the gate", func() bool {
		return must(r.Admin.GetImport(r.ctx, open.ID, 0))(t).Phase == events.PhaseStaging
	})
	r.publishApproved("shop,base,sluice.include,mysql\n")
	require.Equal(t, "reach_moved", r.settle(open, nil).ErrorCode)
	require.Nil(t, r.values("mysql", "prod"))
	require.Equal(t, events.Proposed, r.settle(r.As("ann").Retry(r.ctx, open.ID, client.FollowUp{})).Status)
}
