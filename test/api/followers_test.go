package api

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

// startFollowed has the application shop-app read shop/prod, with no more grants than it needs.
func startFollowed(t *testing.T, more ...nodetest.Option) *rig {
	r := start(t, append(more, func(s *settings.Settings) {
		s.Principals = append(s.Principals, auth.Principal{Name: "shop-app", Tokens: []string{auth.Hash("shop-app")}, Grants: []auth.Grant{
			{App: "application", Env: "base", Allow: []auth.Action{auth.Read}}, {App: "shop", Env: "*", Allow: []auth.Action{auth.Reveal}},
		}})
		s.Principals[0].Grants = []auth.Grant{{App: "*", Env: "*", Allow: []auth.Action{auth.Write}}}
	})...)
	r.Import(header+"application,base,a,1\nshop,base,a,2\nshop,prod,a,3\nshop,dev,a,4\nmysql,prod,a,5\n", options{})
	r.requireServed()
	return r
}

func (r *rig) requireServed() {
	r.t.Helper()
	must(r.As("shop-app").Resolved(r.ctx, "shop", "prod"))(r.t)
}

func TestAChangeThatWouldCutAnApplicationOffIsRefusedEveryWay(t *testing.T) {
	r := startFollowed(t)
	completions := follow[events.Import](r, bus.ImportCompleted)
	for want, row := range map[string][4]string{
		"shop-app needs reveal on application/base": {"application", "base", "csrf.token", "x"},
		"shop-app needs read on application/prod":   {"application", "prod", "b", "x"},
		"shop-app needs read on mysql/prod":         {"shop", "base", "sluice.include", "mysql"},
		`would include "myslq", which has no`:       {"shop", "base", "sluice.include", "myslq"},
	} {
		_, err := r.Admin.Set(r.ctx, row[0], row[1], row[2], events.Edit{Value: row[3]}, client.AnyVersion)
		require.Equal(t, events.CodeNeedsForce, client.Code(err), err)
		require.ErrorContains(t, err, want)
		for _, o := range []options{{}, {DryRun: true}, {Partial: true}} {
			imp := r.Import(header+strings.Join(row[:], ",")+"\nshop,dev,b,1\n", o)
			require.Equal(t, [2]any{events.Failed, "needs_force"}, [2]any{imp.Status, imp.ErrorCode})
			require.Contains(t, imp.ErrorMessage, want)
		}
		r.request(erp, want, fmt.Sprintf(`{"items":[{"app":%q,"env":%q,"key":%q,"value":%q}]}`, row[0], row[1], row[2], row[3]))
		wait.Until(t, "the event fails", func() bool {
			return slices.ContainsFunc(completions.await(0), func(e event[events.Import]) bool {
				return e.data.Kind == events.KindEvent && strings.Contains(e.data.ErrorMessage, want)
			})
		})
		r.requireServed()
	}
	_, err := r.Admin.Set(r.ctx, "application", "base", "a", events.Edit{Value: "1", Secret: new(true)}, client.AnyVersion)
	require.ErrorContains(t, err, "shop-app needs reveal on application/base")
	require.Equal(t, map[string]string{"a": "4"}, r.values("shop", "dev"))

	// These take nothing from it.
	r.set("shop", "prod", "db.password", "x")
	r.set("application", "dev", "csrf.token", "x")
	r.set("application", "base", "b", "x")
	r.requireServed()
}

func TestAForcedChangeSaysWhomItCutsOff(t *testing.T) {
	r := startFollowed(t)
	refused := r.Import(header+"application,base,csrf.token,x\n", options{})
	forced := r.settle(r.Admin.Retry(r.ctx, refused.ID, client.FollowUp{Force: true}))
	require.Equal(t, events.Success, forced.Status)
	require.Contains(t, strings.Join(forced.Warnings, ""), "shop-app needs reveal on application/base")
	requireCode(t, events.CodeForbidden)(r.As("shop-app").Resolved(r.ctx, "shop", "prod"))

	// It is refused already, so the next secret costs it nothing.
	require.Empty(t, r.set("application", "base", "other.token", "x").Warning)
}

func TestAFollowedNamespaceIsRetiredOnlyByForce(t *testing.T) {
	r := startFollowed(t)
	retire := func(c *client.Client, app, env string) *events.Import {
		return r.settle(c.Retire(r.ctx, events.Retirement{App: app, Env: env}))
	}
	refused := retire(r.Admin, "shop", "prod")
	require.Equal(t, events.Failed, refused.Status)
	require.Contains(t, refused.ErrorMessage, "shop/prod would be retired while followed: shop-app read it")

	// A follower that comes between a preview and its applying counts too.
	unfollowed := retire(r.Admin, "shop", "dev")
	require.Equal(t, events.Previewed, unfollowed.Status)
	must(r.As("shop-app").Resolved(r.ctx, "shop", "dev"))(t)
	require.Equal(t, "needs_force", r.settle(r.Admin.Apply(r.ctx, unfollowed.ID)).ErrorCode)

	// So does one that watches the namespace by itself.
	r.raw(nodetest.AdminToken, "GET /configs/mysql/prod?after=1", "")
	wait.Until(t, "the watcher counts", func() bool { return retire(r.Admin, "mysql", "").Status == events.Failed })

	forced := retire(r.Admin.WithForce(true), "shop", "prod")
	require.Equal(t, events.Success, r.settle(r.Admin.Apply(r.ctx, forced.ID)).Status)
	require.Empty(t, r.values("shop", "prod"))
	retried := r.settle(r.Admin.Retry(r.ctx, unfollowed.ID, client.FollowUp{Force: true}))
	require.Equal(t, events.Success, retried.Status, retried.ErrorMessage)
}

func TestAnIncludeMustBeWhereItCountsAndNameWhatMayBeRead(t *testing.T) {
	r := start(t)
	r.set("mysql", "base", "a", "1")
	for row, want := range map[string]string{
		"shop,prod,sluice.include,mysql":                              "only in the env base",
		"shop,base,sluice.include[0],mysql":                           "not a list",
		"shop,base,sluice.include,shop":                               "cannot include itself",
		"shop,base,sluice.include,mysql，redis":                        "half-width commas",
		"shop,base,sluice.include,mysql/base":                         "not an app's name",
		"shop,base,sluice.include,mysql":                              "the read grant on mysql/base",
		`shop,base,sluice.include,"` + strings.Repeat("a,", 17) + `"`: "may name 16 apps",
	} {
		imp := r.settle(r.As("writer").Import(r.ctx, upload(header+row+"\n", options{})))
		require.Len(t, imp.Errors, 1, row)
		require.Contains(t, imp.Errors[0].Message, want)
	}
	_, err := r.Admin.Set(r.ctx, "shop", "base", "sluice.include", events.Edit{Value: "mysql", Secret: new(true)}, client.AnyVersion)
	require.ErrorContains(t, err, "cannot be a secret")
}

func TestAnInstanceIsCurrentOnlyInAllItsLayers(t *testing.T) {
	r := start(t)
	r.Import(header+"application,base,a,1\nshop,prod,b,1\n", options{})
	cache := client.NewCache(r.Admin, client.CacheConfig{App: "shop", Env: "prod", Layers: true})
	await := func(current, behind int) {
		t.Helper()
		wait.Until(t, fmt.Sprint(current, " are current and ", behind, " behind"), func() bool {
			listed := must(r.Admin.Instances(r.ctx, "shop", "prod", client.InstanceQuery{}))(t)
			return listed.Current == current && listed.Behind == behind
		})
	}
	for _, shared := range []string{"base", "prod"} {
		require.NoError(t, errors.Join(cache.Refresh(r.ctx), cache.Refresh(r.ctx)))
		await(1, 0)
		r.set("application", shared, "a", "2")
		await(0, 1)
	}
}
