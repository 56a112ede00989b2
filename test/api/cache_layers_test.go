package api

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

func valueIn(cache *client.Cache, key string) string {
	entry, _ := cache.Snapshot().Get(key)
	return entry.Value
}

func TestACacheOfLayersSwapsThemTogether(t *testing.T) {
	r := start(t)
	publish := func(n int) {
		r.Import(fmt.Sprintf("%sapplication,base,shared,%[2]d\nshop,prod,own,%[2]d\n", header, n), options{})
	}
	publish(0)
	r.set("other", "eu", "a", "1")
	cache := client.NewCache(r.Admin, client.CacheConfig{
		App: "Shop", Env: "prod, eu", Layers: true, Instance: "pod-1",
		OnChange: func(_, after *client.Snapshot) {
			shared, _ := after.Get("shared")
			own, _ := after.Get("own")
			assert.Equal(t, shared.Value, own.Value)
		},
	})
	r.background(cache.Poll)
	for n := range 10 {
		publish(n + 1)
	}
	wait.Until(t, "the cache has the last", func() bool { return valueIn(cache, "own") == "10" })

	// A key falls back on the layer beneath when the one above lets go of it, and goes with the last.
	from := func(want string) {
		wait.Until(t, "a is from "+want, func() bool { entry, _ := cache.Snapshot().Get("a"); return entry.From == want })
	}
	r.set("application", "prod", "a", "1")
	r.set("shop", "eu", "a", "2")
	from("shop/eu")
	r.raw(nodetest.AdminToken, "DELETE /configs/shop/eu/items/a", "")
	from("application/prod")
	r.raw(nodetest.AdminToken, "DELETE /configs/application/prod/items/a", "")
	from("")

	wait.Until(t, "it is listed as current in a shared layer", func() bool {
		listed := must(r.Admin.Instances(r.ctx, "application", "prod", client.InstanceQuery{}))(t)
		return listed.Current == 1 && listed.Items[0].Name == "pod-1"
	})
}

func TestACacheHeedsTheEventsOfWhatItsAppIncludes(t *testing.T) {
	r := start(t)
	r.Import(header+"mysql,base,host,first\nredis,base,host,redis\nshop,base,sluice.include,mysql\nshop,prod,a,1\n", options{})
	cache := client.NewCache(r.Admin, client.CacheConfig{App: "shop", Env: "prod", Layers: true})
	require.NoError(t, cache.Refresh(r.ctx))
	for _, c := range [][5]string{
		{"mysql", "prod", "host", "a new layer", "a new layer"},
		{"shop", "base", "sluice.include", "redis", "redis"},
		{"redis", "base", "host", "last", "last"},
	} {
		changed := events.NamespaceRef{App: c[0], Env: c[1], Revision: r.set(c[0], c[1], c[2], c[3]).Version}
		require.NoError(t, cache.Apply(r.ctx, events.ConfigChanged{NamespaceRef: changed}))
		require.Equal(t, c[4], valueIn(cache, "host"))
	}
}

func TestACacheFetchesOnlyChanges(t *testing.T) {
	r := start(t)
	r.Import(header+manyRows("shop", 500, "v"), options{})
	var received atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(r.URL))(t))
	proxy.ModifyResponse = func(response *http.Response) error {
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		received.Store(int64(len(body)))
		response.Body = io.NopCloser(strings.NewReader(string(body)))
		return err
	}
	front := httptest.NewServer(proxy)
	defer front.Close()
	for _, layers := range []bool{false, true} {
		cache := client.NewCache(must(client.New(front.URL, "reader"))(t), client.CacheConfig{App: "shop", Env: "prod", Layers: layers})
		require.NoError(t, cache.Refresh(r.ctx))
		whole := received.Load()
		r.set("shop", "prod", "new", fmt.Sprint(layers))
		require.NoError(t, cache.Refresh(r.ctx))
		require.Less(t, received.Load(), whole/3)
		require.Equal(t, [2]string{fmt.Sprint(layers), "v"}, [2]string{valueIn(cache, "new"), valueIn(cache, "key.000499")})
	}
}

func TestACacheStartsFromItsCopyOnlyInAnOutage(t *testing.T) {
	r := start(t)
	r.set("shop", "prod", "a", "1")
	r.set("shop", "prod", "a", "2")
	config := client.CacheConfig{App: "shop", Env: "prod", File: filepath.Join(t.TempDir(), "new", "copy.json")}
	require.NoError(t, client.NewCache(r.Admin, config).Refresh(r.ctx))
	require.EqualValues(t, 0o600, must(os.Stat(config.File))(t).Mode().Perm())

	refused := client.NewCache(r.As("stranger"), config)
	require.Equal(t, events.CodeForbidden, client.Code(refused.Refresh(r.ctx)))
	require.Empty(t, valueIn(refused, "a"))

	r.Stop()
	cache := client.NewCache(r.Admin, config)
	require.Error(t, cache.Refresh(r.ctx))
	<-cache.Loaded()
	require.True(t, cache.Snapshot().FromDisk)
	require.Equal(t, "2", valueIn(cache, "a"))

	// What Sluice says replaces the copy, even from a database that is at an earlier revision.
	r = startOn(t, backend(t), sameAddress(r))
	r.set("shop", "prod", "a", "afresh")
	require.NoError(t, cache.Refresh(r.ctx))
	require.False(t, cache.Snapshot().FromDisk)
	require.Equal(t, "afresh", valueIn(cache, "a"))
}

func sameAddress(r *rig) nodetest.Option {
	return func(s *settings.Settings) { s.Listen = strings.TrimPrefix(r.URL, "http://") }
}

func TestLayersCanBeReadAsAFile(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,base,a.b,1\nshop,prod,c,x y\nshop,eu,a_b,2\n", options{})
	for format, want := range map[string]string{"properties": "a.b=1\nc=x y\n", "env": "A_B=1\nC='x y'\n"} {
		_, body := r.raw("writer", "GET /resolved/shop/prod?format="+format, "")
		require.Equal(t, want, body)
	}
	status, body := r.raw("writer", "GET /resolved/shop/eu?format=env", "")
	require.Equal(t, 400, status)
	require.Contains(t, body, "would both be the variable A_B")
}
