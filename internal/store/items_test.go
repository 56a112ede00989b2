package store_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

func TestKeysThatACollationWouldMergeStayApart(t *testing.T) {
	r := newRig(t)
	want := map[string]string{}
	var items []model.Item
	for i, key := range []string{"a", "A", "á", "ss", "ß", "1", "01", "1.0", "😀", "😁", "配置", "it's", `b\\`, "?", "{now}", strings.Repeat("😀", 255)} {
		want[key] = fmt.Sprint(key, " \x00\r\n'\\", i, " ")
		items = append(items, kv(key, want[key]))
	}
	ns := r.publishItems(shop, items...)
	require.Equal(t, want, r.valuesAt(ns))
	var order []string
	require.NoError(t, r.Items(r.ctx, ns, "", func(a *model.PublishedItem) bool { order = append(order, a.Key); return true }))
	require.Equal(t, slices.Sorted(maps.Keys(want)), order)
	found := map[string]bool{}
	require.NoError(t, r.LookupEach(r.ctx, ns, []string{"1", "A", "absent"}, func(_ int, item *model.PublishedItem) bool {
		if item != nil {
			found[item.Key] = true
		}
		return true
	}))
	require.Equal(t, []string{"1", "A"}, slices.Sorted(maps.Keys(found)))
}

func TestEveryRevisionStaysReadable(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, kv("a", "1"), kv("b", "1"))
	r.publishItems(shop, model.Item{Key: "a", Deleted: true})
	ns := r.publishItems(shop, kv("a", "3"), kv("b", "3"))
	require.NoError(t, r.staging(2, events.ImportOptions{}, shop).stage(0, shop, kv("a", "staged")))

	require.Equal(t, map[string]string{"a": "1", "b": "1"}, r.valuesAt(ns.At(1)))
	require.Equal(t, map[string]string{"b": "1"}, r.valuesAt(ns.At(2)))
	history, _, err := r.History(r.ctx, ns, "a", 10)
	require.NoError(t, err)
	var seen []string
	for _, v := range history {
		seen = append(seen, fmt.Sprintf("%d %s %t %s", v.Version, v.Value, v.Deleted, v.Operator))
	}
	require.Equal(t, []string{"3 3 false ann", "2  true ann", "1 1 false ann"}, seen)
}

// Match scans a short history and looks keys up in a long one. Both must give the same answer.
func TestMatchFindsTheNewestVersionEitherWay(t *testing.T) {
	r := newRig(t)
	want := map[string]model.Item{}
	var ns model.Namespace
	for revision := 1; revision <= 3; revision++ {
		var items []model.Item
		for i := 0; i < 2400; i += revision {
			item := model.Item{Key: fmt.Sprintf("k%04d", i), Value: fmt.Sprint(revision), Version: int64(revision), Deleted: revision == 3}
			items, want[item.Key] = append(items, item), item
		}
		ns = r.publishItems(shop, items...)
	}
	require.Len(t, r.valuesAt(ns), 1600)
	for _, step := range []int{1, 7, 97} {
		keys, expected := []string{"absent"}, []model.Item{{}}
		for i := 0; i < 2400; i += step {
			keys = append(keys, fmt.Sprintf("k%04d", i))
			expected = append(expected, want[keys[len(keys)-1]])
		}
		stored := make([]model.Item, len(keys))
		err := r.Match(r.ctx, ns, keys, func(at int, item *model.Item) error {
			stored[at] = *item
			return nil
		})
		require.NoError(t, err)
		require.Equal(t, expected, stored, "every %d keys", step)
	}
}

func TestLargeValuesAreReadWholeAcrossPages(t *testing.T) {
	r := newRig(t)
	var items []model.Item
	keys, want := []string{"absent"}, map[string]string{}
	for i := range 300 {
		item := kv(fmt.Sprintf("k%03d", i), "small")
		if i%100 < 20 {
			item.Value = strings.Repeat(fmt.Sprint(i%10), 128<<10)
		}
		items, keys = append(items, item), append(keys, item.Key, item.Key+"-absent")
		want[item.Key] = item.Value
	}
	ns := r.publishItems(shop, items...)
	written, looked, next := map[string]string{}, map[string]string{}, 0
	require.NoError(t, r.Written(r.ctx, ns, "", func(item *model.Item) bool {
		written[item.Key] = item.Value
		return true
	}))
	require.NoError(t, r.LookupEach(r.ctx, ns, keys, func(at int, item *model.PublishedItem) bool {
		require.Equal(t, next, at)
		next++
		if item != nil {
			looked[keys[at]] = item.Value
		}
		return true
	}))
	require.Equal(t, len(keys), next)
	for _, got := range []map[string]string{r.valuesAt(ns), written, looked} {
		require.True(t, maps.Equal(want, got))
	}
}
