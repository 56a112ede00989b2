package api

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nacostest"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

func TestARolloutReachesMoreAtEachStepAndIsPublishedOnlyAtTheLast(t *testing.T) {
	r := start(t)
	changed, completed := follow[events.ConfigChanged](r, bus.ConfigChanged), follow[events.Import](r, bus.ImportCompleted)
	r.Import(header+"shop,prod,size,1\nshop,prod,gone,x\nbilling,prod,size,1\n", options{})
	shop, billing := r.startPods("shop", 10, false), r.startPods("billing", 3, false)
	imp := r.Import("app,env,key,value,action\nshop,prod,size,2,\nshop,prod,gone,,delete\nbilling,prod,size,2,\n",
		options{Release: events.Release{Instances: "shop-7", Rollout: "20%,50%"}})
	require.Equal(t, events.Rolling, imp.Status, imp.ErrorMessage)
	assert.Equal(t, []string{"shop-7"}, r.awaitValue(shop, "size", "2", 1))

	before := []string{"shop-7"}
	for _, want := range [][2]int{{2, 1}, {5, 2}} {
		r.set("shop", "prod", "other", fmt.Sprint(want[0]))
		imp = r.advance(imp)
		now := slices.Concat(r.awaitValue(shop, "size", "2", want[0]), r.awaitValue(billing, "size", "2", want[1]))
		assert.Subset(t, now, before)
		assert.Equal(t, shop.with("size", "2"), shop.with("gone", ""), "each has all of it or none")
		before = now
	}
	imp = r.awaitImport(imp.ID, "it has counted them", func(imp *events.Import) bool { return imp.Rollout.PickedUp == 7 })
	assert.Equal(t, events.Rollout{
		Steps: []string{"shop-7", "20%", "50%"}, Step: 3, Instances: 13, Chosen: 7, PickedUp: 7, Checks: []events.Check{},
	}, *imp.Rollout)
	for _, i := range must(r.Admin.ImportInstances(r.ctx, imp.ID, client.InstanceQuery{}))(t).Items {
		assert.Equal(t, [2]bool{slices.Contains(before, i.Name), !slices.Contains(before, i.Name)}, [2]bool{i.PickedUp, i.Waits}, i.Name)
	}
	for _, i := range must(r.Admin.Instances(r.ctx, "shop", "prod", client.InstanceQuery{}))(t).Items {
		assert.Equal(t, slices.Contains(before, i.Name), slices.Contains(i.Rollouts, imp.ID), i.Name)
	}
	assert.Equal(t, "1", r.values("shop", "prod")["size"])
	for _, headers := range [][]string{nil, {events.HeaderInstance, "shop-7", events.HeaderRollouts, events.SkipRollouts}} {
		_, body := r.raw(nodetest.AdminToken, "GET /resolved/shop/prod?format=properties", "", headers...)
		assert.Contains(t, body, "size=1")
	}

	require.Equal(t, events.Success, r.advance(imp).Status)
	r.awaitValue(slices.Concat(shop, billing), "size", "2", 13)
	assert.Equal(t, map[string]string{"size": "2", "other": "5"}, r.values("shop", "prod"))
	assert.Equal(t, append(slices.Repeat([]string{"rollout"}, 8), "change", "change"), r.actionsOf(t, imp.ID), "four steps in two namespaces")
	for i, e := range changed.await(6) {
		assert.Equal(t, i >= 4, e.data.ImportID == imp.ID, "only the last step is announced")
	}
	assert.Equal(t, imp.ID, completed.await(4)[3].data.ID)
	assert.Equal(t, events.Success, r.settle(r.Admin.Rollback(r.ctx, imp.ID, client.FollowUp{})).Status)
	r.awaitValue(shop, "gone", "x", 10)
}

func TestAnyWriterAbortsARolloutAndItsInstancesGetThePublishedValuesBack(t *testing.T) {
	r := start(t)
	r.Import(header+"billing,prod,size,1\nshop,base,size,1\n", options{})
	// shop/prod does not exist until the rollout is published.
	all := slices.Concat(r.startPods("billing", 2, false), r.startPods("shop", 2, false))
	imp := r.roll("billing,prod,size,2\nshop,prod,size,2\nshop,prod,db.password,hunter2\n", events.Release{Rollout: "99%"})
	r.awaitValue(all, "size", "2", 4)
	r.awaitValue(all, "db.password", "hunter2", 2)
	assert.Nil(t, r.values("shop", "prod"))
	assert.NotContains(t, must(db.Value[string](r.ctx, r.Store.DB.Conn, "SELECT value FROM rollout_versions WHERE secret"))(t), "hunter2")
	status, _ := r.raw("writer", "GET /resolved/shop/prod", "", events.HeaderInstance, "shop-0")
	assert.Equal(t, 403, status, "a secret that is being rolled out needs the reveal grant")

	requireCode(t, events.CodeNotFound)(r.As("reader").Cancel(r.ctx, imp.ID))
	aborted := must(r.As("writer").Cancel(r.ctx, imp.ID))(t)
	assert.Empty(t, aborted.Namespaces, "the writer may not read all of it")
	r.awaitValue(all, "size", "1", 3)
	r.awaitValue(all, "db.password", "", 4)
	imp = r.awaitEnd(imp.ID)
	assert.Equal(t, [2]any{events.Cancelled, "aborted"}, [2]any{imp.Status, imp.ErrorCode})
	assert.Equal(t, int64(1), must(r.Admin.Namespace(r.ctx, "billing", "prod", client.Read{}))(t).Revision)
	assert.Contains(t, r.get("/metrics"), `sluice_rollouts_total{outcome="aborted"} 1`)

	again := r.settle(r.Admin.Retry(r.ctx, imp.ID, client.FollowUp{}))
	assert.Equal(t, events.Rolling, again.Status, "a retry keeps the steps")
	r.awaitValue(all, "size", "2", 4)
}

func TestAHotfixWinsEverywhereAndAbortsTheRollout(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,prod,size,1\nshop,prod,hosts[0],a\nshop,prod,hosts[1],b\n", options{})
	all := r.startPods("shop", 2, false)
	for name, hotfix := range map[string]func() []string{
		"an edit":   func() []string { return []string{r.set("shop", "prod", "size", "3").Warning} },
		"an import": func() []string { return r.Import(header+"shop,prod,size,4\n", options{}).Warnings },
		"the published value": func() []string {
			return []string{r.set("shop", "prod", "size", r.values("shop", "prod")["size"]).Warning}
		},
		"another part of its list": func() []string { return []string{r.set("shop", "prod", "hosts[1]", "c").Warning} },
		"deleting its new key": func() []string {
			return []string{must(r.Admin.Delete(r.ctx, "shop", "prod", "added", client.AnyVersion))(t).Warning}
		},
	} {
		imp := r.roll("shop,prod,size,canary\nshop,prod,added,x\nshop,prod,hosts[0],z\n", events.Release{Instances: "shop-0,shop-1"})
		r.awaitValue(all, "added", "x", 2)
		second := r.Import(header+"shop,prod,hosts[1],y\n", options{Release: events.Release{Rollout: "50%"}})
		assert.Equal(t, "already_rolling", second.ErrorCode, name)
		assert.Contains(t, strings.Join(hotfix(), ""), "aborted the rollout "+imp.ID, name)
		assert.Equal(t, "overridden", must(r.Admin.GetImport(r.ctx, imp.ID, 0))(t).ErrorCode, name)
		r.awaitValue(all, "added", "", 2)
		assert.Len(t, all.with("size", r.values("shop", "prod")["size"]), 2, name)
	}
}

func TestAnInstanceInTwoRolloutsGetsWhatPublishingThemWouldGive(t *testing.T) {
	r := start(t)
	r.importFile(r.Admin, "a.yaml", "hosts: [base1, base2]\n", options{App: "shop", Env: "base"})
	r.importFile(r.Admin, "a.yaml", "z: 1\nhosts: [a, b, c]\nports: [1, 2]\n", options{App: "shop", Env: "prod"})
	all, first := r.startPods("shop", 1, true), events.Release{Instances: "shop-0"}
	var rollouts []*events.Import
	for _, text := range []string{"new: true\nz: 1\nports: [3]\n", "extra: x\n"} {
		rollouts = append(rollouts, r.importFile(r.Admin, "a.yaml", text, options{App: "shop", Env: "prod", Release: first}))
	}
	deletes := "app,env,key,value,action\nshop,prod,hosts[0],,delete\nshop,prod,hosts[1],,delete\nshop,prod,hosts[2],,delete\n"
	rollouts = append(rollouts, r.Import(deletes, options{Release: first}))
	r.awaitValue(all, "hosts[0]", "base1", 1)
	assert.Len(t, all[0].Snapshot().Rollouts(), 3)
	read := func() (items []events.ResolvedItem) {
		var resolved events.Resolved
		_, body := r.raw(nodetest.AdminToken, "GET /resolved/shop/prod", "", events.HeaderInstance, "shop-0")
		require.NoError(t, json.Unmarshal([]byte(body), &resolved))
		return resolved.Items
	}
	ahead := read()
	for _, imp := range rollouts {
		require.Equal(t, events.Success, r.advance(imp).Status)
	}
	assert.Equal(t, read(), ahead)
}

func TestARolloutThatCannotStartChangesNothing(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,prod,size,1\nbilling,prod,size,1\nidle,prod,size,1\n", options{})
	r.raw(nodetest.AdminToken, "GET /configs/billing/prod?after=1", "")
	r.startPods("shop", 1, true)
	r.awaitListed("billing", 1)
	for _, bad := range []events.Release{
		{Rollout: "10"}, {Rollout: "0%"}, {Rollout: "50%,10%"}, {Rollout: "100%"}, {Rollout: "10%,"}, {Instances: "a,,b"},
		{Bake: "1m"}, {Rollout: "10%", Bake: "10"}, {At: "2020-01-01T00:00:00Z"}, {At: "2999-01-01T00:00:00Z"}, {At: "02:00"},
	} {
		requireCode(t, events.CodeInvalid)(r.Admin.Import(r.ctx, upload(header+"shop,prod,size,2\n", options{Release: bad})))
		requireCode(t, events.CodeInvalid)(r.Admin.WithRelease(bad).Set(r.ctx, "shop", "prod", "size", events.Edit{Value: "2"}, client.AnyVersion))
	}
	for _, c := range []struct{ rows, instances, want string }{
		{"shop,prod,size,2\n", "shop-9", "unknown_instance"},
		{"billing,prod,size,2\n", "127.0.0.1", "unnamed_instance"},
		{"billing,prod,size,2\n", "", "nobody_to_reach"},
		{"idle,prod,size,2\n", "", "nobody_to_reach"},
		{"shop,base,sluice.include,billing\n", "", "rollout_of_includes"},
		{manyRows("shop", 10_001, "x"), "", "rollout_too_large"},
	} {
		imp := r.Import(header+c.rows, options{Release: events.Release{Instances: c.instances, Rollout: "10%"}})
		assert.Equal(t, [2]any{events.Failed, c.want}, [2]any{imp.Status, imp.ErrorCode})
	}
	assert.Equal(t, map[string]string{"size": "1"}, r.values("shop", "prod"))
}

func TestApprovalComesBeforeTheFirstInstanceAndCoversTheSteps(t *testing.T) {
	r := start(t, protected)
	r.publishApproved("shop,prod,size,1\n")
	all, ann := r.startPods("shop", 4, true), r.As("ann")
	release := events.Release{Rollout: "25%,50%", Bake: "1h"}
	imp := r.heldEdit(ann.WithRelease(release).Set(r.ctx, "shop", "prod", "size", events.Edit{Value: "2"}, client.AnyVersion))
	require.Equal(t, events.Proposed, imp.Status)
	assert.Equal(t, []string{"25%", "50%"}, imp.Rollout.Steps)
	requireCode(t, events.CodeConflict)(ann.Advance(r.ctx, imp.ID, false))
	assert.Empty(t, all.with("size", "2"))

	require.Equal(t, events.Rolling, r.approve("bob", imp).Status)
	r.awaitValue(all, "size", "2", 1)
	for _, who := range []string{"ann", "ann-ci", "writer"} {
		requireCode(t, events.CodeForbidden)(r.As(who).Advance(r.ctx, imp.ID, false))
	}
	must(r.As("cy").Advance(r.ctx, imp.ID, false))(t)
	r.awaitValue(all, "size", "2", 2)
	assert.Equal(t, events.Cancelled, must(r.As("writer").Cancel(r.ctx, imp.ID))(t).Status)
	r.awaitValue(all, "size", "1", 4)
}

func TestARolloutIsAbortedOnceAProtectedAppIncludesIt(t *testing.T) {
	r := start(t, protected, func(s *settings.Settings) { s.Protect = policy.Protection{{App: "shop", Env: "*"}} })
	r.Import(header+"mysql,prod,size,1\n", options{})
	r.startPods("mysql", 1, true)
	imp := r.roll("mysql,prod,size,unapproved\n", events.Release{Rollout: "99%"})
	r.publishApproved("shop,base,sluice.include,mysql\n")
	assert.Equal(t, "reach_moved", must(r.Admin.GetImport(r.ctx, imp.ID, 0))(t).ErrorCode)
}

func TestABakedStepAdvancesByItselfUnlessItsInstancesHaveGone(t *testing.T) {
	wait.Slow(t)
	r := start(t)
	r.Import(header+"shop,prod,size,1\n", options{})
	all := r.startPods("shop", 2, false)
	imp := r.roll("shop,prod,size,2\n", events.Release{Rollout: "50%", Bake: "1s"})
	assert.Equal(t, []string{"no_checks"}, imp.WarningCodes)
	assert.Equal(t, events.Success, r.awaitEnd(imp.ID).Status)

	imp = r.roll("shop,prod,size,3\n", events.Release{Instances: "shop-0", Bake: "8s"})
	r.awaitImport(imp.ID, "it is picked up", func(imp *events.Import) bool { return imp.Rollout.PickedUp == 1 })
	all[0].stop()
	r.awaitImport(imp.ID, "it pauses", func(imp *events.Import) bool { return imp.Rollout.PausedCode == "instances_gone" })
	wait.Until(t, "the metric follows", func() bool { return strings.Contains(r.get("/metrics"), "sluice_rollouts_paused 1") })
	assert.Equal(t, "2", all[1].value("size"))
	go all[0].Poll(r.ctx)
	assert.Equal(t, events.Success, r.awaitEnd(imp.ID).Status)
}

func TestNacosListenersHearOnlyOfTheStepsThatIncludeThem(t *testing.T) {
	r := startNacos(t)
	r.set("shop", "prod", "size", "1")
	conns, have := map[string]*nacostest.Conn{}, map[string]nacostest.Config{}
	catchUp := func(name string) string {
		answer, config := must(conns[name].Get(shopYAML))(t), shopYAML
		config.MD5 = answer.MD5
		have[name] = config
		assert.Empty(t, must(conns[name].Listen(config))(t).ChangedConfigs, name)
		return answer.Content
	}
	hear := func(name, want string) {
		t.Helper()
		for must(conns[name].Told())(t); len(must(conns[name].Listen(have[name]))(t).ChangedConfigs) == 0; {
			must(conns[name].Told())(t)
		}
		assert.Contains(t, catchUp(name), want, name)
	}
	for _, name := range []string{"10.0.0.1", "10.0.0.2"} {
		conns[name] = r.dial(nodetest.AdminToken)
		conns[name].IP = name
		catchUp(name)
	}
	r.awaitListed("shop", 2)
	imp := r.roll("shop,prod,size,canary\n", events.Release{Instances: "10.0.0.1"})
	hear("10.0.0.1", "canary")
	r.awaitImport(imp.ID, "it is picked up", func(imp *events.Import) bool { return imp.Rollout.PickedUp == 1 })
	r.set("shop", "prod", "other", "edited")
	hear("10.0.0.1", `other: "edited"`+"\n"+`size: "canary"`)
	hear("10.0.0.2", `other: "edited"`+"\n"+`size: "1"`)
	must(r.Admin.Cancel(r.ctx, imp.ID))(t)
	hear("10.0.0.1", `size: "1"`)
}
