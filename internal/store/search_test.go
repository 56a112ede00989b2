package store_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/search"
	"github.com/sluice/sluice/pkg/events"
)

func searchFor(text string) search.Query {
	return search.Query{Text: text, Within: func(model.Name) bool { return true }, Viewer: new(secret.Viewer)}
}

// search returns up to limit items as app:key, and the position of the last.
func (r *rig) search(s search.Query, limit int) (found []string, last search.Position) {
	require.NoError(r.t, search.Run(r.ctx, r.Store, s, func(ns model.Namespace, item *model.PublishedItem) bool {
		found, last = append(found, ns.App+":"+item.Key), search.Position{Name: ns.Name, Key: item.Key}
		return len(found) < limit
	}))
	return found, last
}

func (r *rig) found(s search.Query) string {
	found, _ := r.search(s, 100)
	return strings.Join(found, " ")
}

func TestASearchTakesTextAsTextInAnyCase(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, kv("Pool.Size", "10"), kv("rate", "100% a_b!"), kv("path", `C:\tmp 'x' [y] *`), kv("city", "MÜNCHEN 北京 😀"),
		kv("ключ", "1000 axb"), kv("plain", "munchen"))
	for text, want := range map[string]string{
		"pool.SIZE": "shop:Pool.Size", "0%": "shop:rate", "a_b": "shop:rate", "!": "shop:rate", `\t`: "shop:path", "'x' [y] *": "shop:path",
		"münchen": "shop:city", "nchen": "shop:city shop:plain", "北京": "shop:city", "😀": "shop:city", "😁": "", "КЛЮЧ": "shop:ключ",
		"10 ": "", "{now}": "", "?": "",
	} {
		require.Equal(t, want, r.found(searchFor(text)), text)
	}
}

func TestASearchSeesOnlyWhatIsPublishedNow(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, kv("changed", "db1"), kv("deleted.db1", "db1"), kv("kept", "db1"), kv("restaged", "db1"))
	r.publishItems(shop, kv("changed", "db2"), model.Item{Key: "deleted.db1", Deleted: true})
	r.publishItems(bank, kv("url", "db1"))
	require.NoError(t, r.staging(2, events.ImportOptions{}, shop).stage(0, shop, kv("staged", "db1"), kv("restaged", "db2")))
	require.Equal(t, "bank:url shop:kept shop:restaged", r.found(searchFor("db1")))

	inShop := searchFor("db1")
	inShop.Within = func(name model.Name) bool { return name == shop }
	inShop.After = search.Position{Name: bank, Key: "a"} // a position is no way into a namespace
	require.Equal(t, "shop:kept shop:restaged", r.found(inShop))
}

func TestASearchComparesOnlyTheSecretsThatItsViewerIsShown(t *testing.T) {
	r := newRig(t)
	for _, name := range []model.Name{bank, shop} {
		r.publishItems(name, kv("a", "1"), kv("password", "hunter2"))
		r.publishItems(name, model.Item{Key: "password", Value: "hunter2", Secret: true})
	}
	s := searchFor("hunter")
	require.Empty(t, r.found(s))
	s.After = search.Position{Name: bank, Key: "a"}
	require.Empty(t, r.found(s))
	require.Equal(t, "bank:password shop:password", r.found(searchFor("pass")))

	keeper := &auth.Principal{Grants: []auth.Grant{{App: "shop", Env: "*", Allow: []auth.Action{auth.Reveal}}}}
	for text, want := range map[string]string{"hunter": "shop:password", "a wrong guess": ""} {
		s = searchFor(text)
		s.Viewer = secret.ViewerFor(keeper, true)
		require.Equal(t, want, r.found(s))
		require.Equal(t, []model.Name{shop}, s.Viewer.Revealed())
	}
}

func TestASearchGivesEveryItemOnceHoweverItIsPaged(t *testing.T) {
	r := newRig(t)
	var want []string
	// Some namespaces have nothing to find, and some more than a scan returns, in rows or in bytes.
	for n := range 3 * search.FirstScanWidth {
		name := model.Name{App: fmt.Sprintf("app%02d", n), Env: "prod"}
		items, value := []model.Item{kv("other", "x")}, "needle"
		count := map[int]int{2: search.FirstScanRows + 40, 11: search.FirstScanRows, 20: 20}[n] + n%3
		if n == 20 {
			value += strings.Repeat("x", store.PageBytes/16)
		}
		for i := range count {
			items = append(items, kv(fmt.Sprintf("k%03d", i), value))
			want = append(want, fmt.Sprintf("%s:k%03d", name.App, i))
		}
		r.publishItems(name, items...)
	}
	for _, limit := range []int{37, search.FirstScanRows, 10_000} {
		var all, page []string
		for s := searchFor("needle"); len(all)%limit == 0 && len(all) < len(want); all = append(all, page...) {
			page, s.After = r.search(s, limit)
			require.NotEmpty(t, page)
		}
		require.Equal(t, want, all, limit)
	}
}
