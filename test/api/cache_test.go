package api

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// writeRevision makes every value of shop/prod the revision's number, so that a mixed one shows.
func (r *rig) writeRevision(n int) {
	file := fmt.Sprintf("%sshop,prod,a,%[2]d\nshop,prod,b,%[2]d\nshop,prod,only.%[2]d,%[2]d\n", header, n)
	if n%7 == 0 { // a secret keeps the changes out of the event
		file = strings.Replace(file, fmt.Sprint("only.", n), "only.password", 1)
	}
	require.Equal(r.t, events.Success, r.Import(file, options{Prune: true}).Status)
}

// checkedCache fails the test if the cache ever shows a mixed revision or an older one.
func (r *rig) checkedCache(config client.CacheConfig) *client.Cache {
	config.App, config.Env, config.Reveal = "Shop", "prod", true
	config.OnChange = func(before, after *client.Snapshot) {
		assert.Greater(r.t, after.Revision, before.Revision)
		entries := 0
		for key, e := range after.All() {
			entries++
			assert.Equal(r.t, fmt.Sprint(after.Revision), e.Value, key)
		}
		assert.Equal(r.t, 3, entries)
	}
	return client.NewCache(r.Admin, config)
}

func (r *rig) background(run func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { run(r.ctx) })
	r.t.Cleanup(running.Wait)
}

func (r *rig) awaitRevision(cache *client.Cache, n int64) {
	r.t.Helper()
	wait.Until(r.t, fmt.Sprint("the cache has revision ", n), func() bool { return cache.Snapshot().Revision == n })
}

func TestACacheFedRepeatsAndGapsEndsEqualToTheStore(t *testing.T) {
	r := start(t)
	changes, random := follow[events.ConfigChanged](r, bus.ConfigChanged), rand.New(rand.NewPCG(1, 0))
	cache := r.checkedCache(client.CacheConfig{})
	for n := 1; n <= 40; n++ {
		r.writeRevision(n)
		seen := changes.await(n)
		if n == 20 {
			cache = r.checkedCache(client.CacheConfig{}) // its process restarts
		}
		if random.IntN(4) > 0 || n == 40 {
			require.NoError(t, cache.Apply(r.ctx, seen[n-1].data))
			require.EqualValues(t, n, cache.Snapshot().Revision)
		}
		require.NoError(t, cache.Apply(r.ctx, seen[random.IntN(n)].data))
	}
	got := map[string]string{}
	for key, e := range cache.Snapshot().All() {
		got[key] = e.Value
	}
	require.Equal(t, r.values("shop", "prod"), got)

	r.writeRevision(41)
	next := changes.await(41)[40].data
	r.Stop()
	require.NoError(t, cache.Apply(r.ctx, next), "the next revision needs no fetch")
	require.EqualValues(t, 41, cache.Snapshot().Revision)
}

func TestAPollingCacheKeepsItsRevisionWhileSluiceIsDown(t *testing.T) {
	t.Parallel()
	servers, dir, port := backend(t), t.TempDir(), stacktest.FreePort(t)
	same := func(s *settings.Settings) { s.DataDir, s.Listen = dir, fmt.Sprint("127.0.0.1:", port) }
	r := startOn(t, servers, same)
	var failed atomic.Bool
	cache := r.checkedCache(client.CacheConfig{OnError: func(error) { failed.Store(true) }})
	r.background(cache.Poll)
	<-cache.Loaded()
	r.writeRevision(1)
	r.awaitRevision(cache, 1)

	r.Stop()
	wait.Until(t, "the cache notices", failed.Load)
	entry, _ := cache.Snapshot().Get("a")
	require.Equal(t, "1", entry.Value)
	r = startOn(t, servers, same)
	r.writeRevision(2)
	r.awaitRevision(cache, 2)
}

func TestWaitingRequestsAreBoundedForEachPrincipal(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Limits.Waiting = 1 })
	// An upload whose body never ends is a request in progress.
	r.background(func(ctx context.Context) {
		for ctx.Err() == nil {
			body, sender := io.Pipe()
			stop := context.AfterFunc(ctx, func() { _ = sender.Close() })
			_, _ = r.As("writer").Import(ctx, client.Upload{Name: "slow.csv", Content: body})
			stop()
			_ = sender.Close()
		}
	})
	wait.Until(t, "a second request is refused", func() bool { status, _ := r.raw("writer", "GET /me", ""); return status == 429 })
	status, _ := r.raw("reader", "GET /me", "")
	require.Equal(t, 200, status)
	status, _ = r.raw("writer", "GET /configs/shop/prod?after=0&wait=10ms", "")
	require.Equal(t, 304, status, "reads of configuration have limits of their own")
}
