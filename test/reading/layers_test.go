package reading

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/events"
)

func TestALaterLayerWins(t *testing.T) {
	r := start(t)
	r.publish("application,base,a,1\napplication,base,b,1\napplication,base,c,1\nshop,base,b,2\nshop,prod,c,3\napplication,eu,c,<4>\n")
	got := r.get("plain", "/resolved/Shop/prod,EU")
	require.JSONEq(t, `{"app":"shop","envs":["prod","eu"],
		"layers":[{"app":"application","env":"base","revision":1},{"app":"shop","env":"base","revision":1},
			{"app":"shop","env":"prod","revision":1},{"app":"application","env":"eu","revision":1}],
		"items":[{"key":"a","value":"1","from":"application/base"},{"key":"b","value":"2","from":"shop/base"},
			{"key":"c","value":"<4>","from":"application/eu"}]}`, got.body)
	require.Equal(t, `"1.1.0.1.1.0"`, got.etag)
	statuses := map[string]int{got.etag: 304, "W/" + got.etag: 304, `"none"`: 200, `"1.1"`: 200, `"x.1.0.1.1.0"`: 200, "*": 200}
	for tag, want := range statuses {
		require.Equal(t, want, r.get("plain", "/resolved/shop/prod,eu", "If-None-Match", tag).status, tag)
	}
	require.Equal(t, "3", decode[events.Resolved](t, r.get("plain", "/resolved/shop/eu,prod")).Items[2].Value)
	for _, envs := range []string{"prod,", "a,b,c,d,e,f,g,h,i", strings.Repeat("e", 200), "prod?reveal=true", "prod?wait=soon"} {
		require.Equal(t, 400, r.get("plain", "/resolved/shop/"+envs).status, envs)
	}
}

func TestEveryLayerNeedsItsGrants(t *testing.T) {
	r := start(t)
	refused := func(token, want string) string {
		t.Helper()
		got := r.get(token, "/resolved/shop/prod")
		require.Equal(t, 403, got.status)
		require.Contains(t, got.body, want)
		return got.body
	}
	before := refused("stranger", "no read grant on shop/prod")
	require.Equal(t, 404, r.get("narrow", "/resolved/shop/prod").status)
	r.publish("shop,prod,a,1\n")
	first := r.get("narrow", "/resolved/shop/prod")
	require.Equal(t, 200, first.status, "a layer that does not exist needs no grant")

	waiting := r.later("narrow", "/resolved/shop/prod?wait=1m", "If-None-Match", first.etag)
	r.awaitWatchers(1)
	r.Import(header+"shop,base,b,1\napplication,prod,db.password,hunter2\n", events.ImportOptions{Force: true})
	require.Equal(t, 403, (<-waiting).status)
	require.Equal(t, before, refused("stranger", "shop/prod"), "what exists makes no difference")
	refused("narrow", "no read grant on shop/base")

	shown := r.get("app", "/resolved/shop/prod")
	require.Contains(t, shown.body, "hunter2")
	refused("plain", "no reveal grant on application/prod")
	require.Equal(t, 403, r.get("plain", "/resolved/shop/prod", "If-None-Match", shown.etag).status)
	r.get("app", "/resolved/shop/prod")
	var records int
	require.NoError(t, r.db().QueryRow("SELECT COUNT(*) FROM audit WHERE action = 'reveal'").Scan(&records))
	require.Equal(t, 1, records)
}

func TestAWatcherWaitsForTheFirstLayer(t *testing.T) {
	r := start(t)
	require.Equal(t, 404, r.get("app", "/resolved/shop/prod", "If-None-Match", `"none"`).status)
	require.Equal(t, 404, r.get("app", "/resolved/shop/prod?wait=1m").status)
	require.Equal(t, answer{status: 304, etag: `"none"`}, r.get("app", "/resolved/shop/prod?wait=10ms", "If-None-Match", `"none"`))
	waiting := r.later("app", "/resolved/shop/prod?wait=1m&changes=true", "If-None-Match", `"none"`)
	r.awaitWatchers(1)
	r.set("shop", "prod", "a", "1")
	got := decode[events.Resolved](t, <-waiting)
	require.Len(t, got.Items, 1)
	require.Empty(t, got.Since)
}

func TestMaskedAndRevealedShareNothing(t *testing.T) {
	r := start(t)
	r.publish("shop,prod,a,1\n")
	r.set("shop", "prod", "db.password", "hunter2")
	for _, query := range []string{"", "after=1&changes=true&"} {
		path := "/configs/shop/prod?" + query
		revealed, masked := r.get("app", path+"reveal=true"), r.get("app", path+"reveal=false")
		require.Contains(t, revealed.body, "hunter2")
		require.NotContains(t, masked.body, "hunter2")
		require.NotEqual(t, revealed.etag, masked.etag)
		require.Equal(t, revealed, r.get("app", path+"reveal=true", "If-None-Match", masked.etag))
		require.Equal(t, 304, r.get("app", path+"reveal=false", "If-None-Match", masked.etag).status)
		require.Equal(t, 403, r.get("plain", path+"reveal=true").status)
	}
}

func TestARevealThatCannotBeRecordedIsRefused(t *testing.T) {
	r := start(t)
	r.publish("shop,prod,db.password,hunter2\n")
	const namespace = "/configs/shop/prod"
	paths := []string{
		"/resolved/shop/prod", namespace + "?reveal=true", namespace + "?reveal=true&limit=5", namespace + "/items/db.password?reveal=true",
	}
	for _, path := range paths {
		require.Contains(t, r.get(admin, path).body, "hunter2")
	}
	r.execute("ALTER TABLE audit RENAME TO audit_away")
	for _, path := range paths {
		got := r.get("app", path)
		require.Equal(t, 500, got.status, path)
		require.NotContains(t, got.body, "hunter2")
	}
}
