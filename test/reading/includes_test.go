package reading

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func resolvedValues(t *testing.T, a answer) map[string]string {
	t.Helper()
	values := map[string]string{}
	for _, item := range decode[events.Resolved](t, a).Items {
		values[item.Key] = item.Value
	}
	return values
}

func TestIncludedAppsLieUnderAnAppsOwnLayers(t *testing.T) {
	r := start(t)
	r.publish("application,base,shared,1\npayments,base,a,payments\nmysql,base,a,mysql\npayments,prod,b,payments\nshop,base,b,shop\n" +
		"shop,base,sluice.include,\"Payments, mysql\"\nmysql,base,sluice.include,application\n")
	got := r.get(admin, "/resolved/shop/prod")
	require.Equal(t, map[string]string{"a": "mysql", "b": "payments"}, resolvedValues(t, got))
	require.Equal(t, `"1.1.1.1.0.0"`, got.etag)
	require.Equal(t, []string{"payments", "mysql"}, decode[events.Resolved](t, got).Includes)
	require.Contains(t, r.get("app", "/resolved/shop/prod").body, "app has no read grant on payments/base")
}

func TestReadsAreFreshAndWholeWhileAnIncludeChanges(t *testing.T) {
	r := start(t)
	const rounds = 30
	// Each round changes the include, and gives the app and the set that it now includes the same number.
	publish := func(round int) {
		set := []string{"odd", "even", "odd"}[round%3]
		extra := []string{"", ",application"}[round%2]
		r.publish(fmt.Sprintf("shop,base,sluice.include,\"%s%s\"\nshop,prod,own,%d\n%[1]s,prod,shared,%[3]d\n", set, extra, round))
	}
	publish(0)
	var published atomic.Int64
	var reading sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer reading.Wait()
	defer stop()
	cache := client.NewCache(r.Admin, client.CacheConfig{App: "shop", Env: "prod", Layers: true, OnChange: func(_, after *client.Snapshot) {
		own, _ := after.Get("own")
		shared, _ := after.Get("shared")
		assert.Equal(t, own.Value, shared.Value)
	}})
	reading.Go(func() { cache.Poll(ctx) })
	for range 3 {
		reading.Go(func() {
			for ctx.Err() == nil {
				atLeast := published.Load()
				var got struct {
					Own, Shared int64 `json:",string"`
				}
				assert.NoError(t, json.Unmarshal([]byte(r.get(admin, "/resolved/shop/prod?format=json").body), &got))
				if !assert.GreaterOrEqual(t, got.Own, atLeast) || !assert.Equal(t, got.Own, got.Shared) {
					return
				}
			}
		})
	}
	for round := 1; round <= rounds; round++ {
		publish(round)
		published.Store(int64(round))
	}
	wait.Until(t, "the cache has the last", func() bool { own, _ := cache.Snapshot().Get("own"); return own.Value == fmt.Sprint(rounds) })
}

func TestAWatcherFollowsItsAppsIncludes(t *testing.T) {
	r := start(t)
	r.publish("a,base,k,a\nb,base,k,b\nshop,base,sluice.include,a\nshop,prod,own,1\n")
	etag := r.get(admin, "/resolved/shop/prod").etag
	for _, c := range []struct{ row, want string }{
		{"shop,base,sluice.include,b", "b"}, // which is at the revision that a was
		{"b,prod,k,b in prod", "b in prod"},
	} {
		waiting := r.later(admin, "/resolved/shop/prod?wait=30s&changes=true", "If-None-Match", etag)
		r.awaitWatchers(1)
		r.publish(c.row + "\n")
		got := <-waiting
		require.Equal(t, c.want, resolvedValues(t, got)["k"])
		etag = got.etag
	}
}

func TestAMisspeltAppOrEnvIsRefused(t *testing.T) {
	r := start(t)
	r.publish("application,base,a,1\nshop,base,a,2\nshop,prod,a,3\nother,dev,a,4\nother,private,a,5\nbilling,prod,a,6\n")
	for path, want := range map[string]string{
		"shop/prdo":      `no namespace has the env \"prdo\"; did you mean prod?`,
		"shop/prod,mars": `no namespace has the env \"mars\"; ` + "`sluice get` lists",
		"sohp/prod":      "in sohp/prod or its base, so the app has no layer of its own; did you mean shop?",
		"billing/prdo":   "did you mean billing/prod?",
	} {
		got := r.get(admin, "/resolved/"+path)
		require.Equal(t, http.StatusNotFound, got.status)
		require.Contains(t, got.body, want)
	}
	require.NotContains(t, r.get("app", "/resolved/shop/privat").body, "private")
	require.Equal(t, map[string]string{"a": "2"}, resolvedValues(t, r.get("app", "/resolved/shop/dev")))
	require.Equal(t, http.StatusOK, r.fetch(admin, "/spring/sohp/prdo").status)

	// One that waits for an app's first layer is not given the shared ones meanwhile.
	waiting := r.later(admin, "/resolved/new/prod?wait=30s", "If-None-Match", `"none"`)
	r.awaitWatchers(1)
	r.publish("new,prod,b,7\n")
	require.Equal(t, map[string]string{"a": "1", "b": "7"}, resolvedValues(t, <-waiting))
}
