package reading

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

// Followers that skip some revisions, and apply only what they are sent, must hold what a plain model does.
func TestChangesAddUpToTheModel(t *testing.T) {
	r := start(t)
	random, names := rand.New(rand.NewPCG(1, 2)), layers.Of("shop", "prod").Candidates(nil)
	stored := map[model.Name]map[string]string{}
	for _, name := range names {
		stored[name] = map[string]string{}
	}
	top := stored[names[3]]
	r.publish(manyRows("shop", 250, "first"))
	for i := range 250 {
		top[fmt.Sprintf("key.%06d", i)] = "first"
	}
	var etag string
	var revision int64
	merged, own, deltas := map[string]string{}, map[string]string{}, 0
	for step := range 150 {
		name, key := names[random.IntN(4)], fmt.Sprintf("key.%06d", 247+random.IntN(6))
		if _, exists := stored[name][key]; exists && random.IntN(2) == 0 {
			_, err := r.Admin.Delete(t.Context(), name.App, name.Env, key, client.AnyVersion)
			require.NoError(t, err)
			delete(stored[name], key)
		} else {
			stored[name][key] = fmt.Sprint(step)
			r.set(name.App, name.Env, key, fmt.Sprint(step))
		}
		if random.IntN(2) == 0 {
			continue
		}
		answer := r.get("app", "/resolved/shop/prod?changes=true", "If-None-Match", etag)
		resolved := decode[events.Resolved](t, answer)
		if resolved.Since == "" {
			clear(merged)
		} else {
			require.Equal(t, etag, resolved.Since)
			require.LessOrEqual(t, len(resolved.Items), 6)
			deltas++
		}
		etag = answer.etag
		for _, item := range resolved.Items {
			merged[item.Key] = item.From + " " + item.Value
		}
		for _, key := range resolved.Deleted {
			delete(merged, key)
		}
		want := map[string]string{}
		for _, name := range names {
			for key, value := range stored[name] {
				want[key] = name.String() + " " + value
			}
		}
		require.Equal(t, want, merged)

		if answer = r.get("app", fmt.Sprint("/configs/shop/prod?changes=true&after=", revision)); answer.status != 304 {
			ns := decode[events.Namespace](t, answer)
			require.Equal(t, revision, ns.Since)
			revision = ns.Revision
			applyItems(own, ns.Items)
		}
		require.True(t, maps.Equal(top, own))
	}
	require.Greater(t, deltas, 40)
	require.Greater(t, r.metric(`loads_total{kind="incremental"}`), 10.0)
}

func applyItems(values map[string]string, items []events.Item) {
	for _, item := range items {
		if item.Deleted {
			delete(values, item.Key)
		} else {
			values[item.Key] = *item.Value
		}
	}
}

func TestThereAreNoChangesFromARevisionThatIsGone(t *testing.T) {
	r := start(t)
	for i := range 4 {
		r.set("shop", "prod", fmt.Sprint("k", i), "v")
	}
	since := func(after int64) int64 {
		t.Helper()
		ns := decode[events.Namespace](t, r.get("app", fmt.Sprint("/configs/shop/prod?changes=true&after=", after)))
		tag := fmt.Sprintf(`"0.0.0.%d"`, after)
		resolved := decode[events.Resolved](t, r.get("app", "/resolved/shop/prod?changes=true", "If-None-Match", tag))
		require.Equal(t, ns.Since == 0, resolved.Since == "")
		require.Len(t, resolved.Items, len(ns.Items))
		return ns.Since
	}
	require.Zero(t, decode[events.Namespace](t, r.get("app", "/configs/shop/prod?after=3")).Since, "only on request")
	r.execute("UPDATE namespaces SET floor_revision = 2")
	require.Zero(t, since(1))
	require.EqualValues(t, 2, since(2))
	require.Equal(t, 410, r.get("app", "/configs/shop/prod?revision=1").status)

	const far = 1_000_000_000
	r.execute(fmt.Sprint("UPDATE namespaces SET revision = ", far))
	r.set("shop", "prod", "k", "1")
	r.set("shop", "prod", "k", "2")
	require.Zero(t, since(4))
	require.Zero(t, since(far-1))
	require.EqualValues(t, far+1, since(far+1))
}

func TestACounterThatGoesBackDropsTheSnapshots(t *testing.T) {
	r := start(t)
	r.set("shop", "prod", "a", "kept")
	r.set("shop", "prod", "a", "lost")
	require.Contains(t, r.get("app", "/configs/shop/prod").body, "lost")
	wait.Until(t, "the events have gone", func() bool { drained, _ := health.Drained(t.Context(), r.Store); return drained })
	r.execute("UPDATE namespaces SET revision = 1", "DELETE FROM versions WHERE rev = 2", "DELETE FROM revisions WHERE rev = 2")
	require.Contains(t, r.get("app", "/configs/shop/prod").body, "kept")
	r.set("shop", "prod", "a", "new")
	require.Contains(t, r.get("app", "/configs/shop/prod").body, "new")
	require.EqualValues(t, 1, r.metric("rewinds_total"))
}
