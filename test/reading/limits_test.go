package reading

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
)

func TestAFleetSharesOneTokenAndOneLoad(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Limits.Waiting, s.Limits.Watchers = 1, 100 })
	r.publish(manyRows("shop", 50, "v"))
	fleet := func(path string) (answers []<-chan answer) {
		for range 90 {
			answers = append(answers, r.later("app", path))
		}
		return answers
	}
	for _, starting := range fleet("/configs/shop/prod") {
		got := <-starting
		require.Len(t, decode[events.Namespace](t, got).Items, 50)
		require.True(t, got.compressed)
	}
	require.EqualValues(t, 1, r.metric(`loads_total{kind="whole"}`))

	const watch = "/configs/shop/prod?after=1&wait=1m&changes=true"
	watchers := fleet(watch)
	r.awaitWatchers(90)
	require.Equal(t, 429, r.get("app", watch).status)
	require.Equal(t, 200, r.get("app", "/configs/shop/prod").status)
	watchers = append(watchers, r.later("plain", watch))
	r.awaitWatchers(91)
	r.set("shop", "prod", "a", "1")
	for _, woken := range watchers {
		require.Len(t, decode[events.Namespace](t, <-woken).Items, 1)
	}
	require.EqualValues(t, 1, r.metric(`loads_total{kind="changes"}`))
}

func smallBudget(s *settings.Settings) { s.Reader.Memory = 1 << 20 }

func TestMemoryStaysWithinTheBudget(t *testing.T) {
	r := start(t, smallBudget)
	value := strings.Repeat("v", 1000)
	rows := manyRows("shop", 1000, value) + "shop,prod,db.password,hunter2\nshop,base,a,1\n"
	for i := range 12 {
		rows += manyRows(fmt.Sprint("app", i), 100, value)
	}
	r.publish(rows)
	for i := range 24 {
		require.Len(t, decode[events.Namespace](t, r.get(admin, fmt.Sprintf("/configs/app%d/prod", i%12))).Items, 100)
		require.LessOrEqual(t, r.metric("memory_bytes"), float64(1<<20))
	}
	require.Zero(t, r.metric("streamed_total"))

	large := r.get("plain", "/configs/shop/prod", "Accept-Encoding", "identity")
	require.Len(t, decode[events.Namespace](t, large).Items, 1001)
	require.NotContains(t, large.body, "hunter2")
	require.Contains(t, r.get("plain", "/configs/shop/prod/items/key.000999").body, value)
	require.Equal(t, 403, r.get("plain", "/resolved/shop/prod").status)
	whole := r.get("app", "/resolved/shop/prod")
	require.Len(t, decode[events.Resolved](t, whole).Items, 1002)
	require.EqualValues(t, 2, r.metric("streamed_total"))

	r.set("shop", "prod", "b", "2")
	require.Len(t, decode[events.Namespace](t, r.get("app", "/configs/shop/prod?after=1&changes=true")).Items, 1)
	require.Len(t, decode[events.Resolved](t, r.get("app", "/resolved/shop/prod?changes=true", "If-None-Match", whole.etag)).Items, 1)
	require.EqualValues(t, 1, r.metric(`loads_total{kind="too_large"}`))
}

func TestAStreamThatFailsIsCutOff(t *testing.T) {
	r := start(t, smallBudget)
	r.publish(manyRows("shop", 1000, strings.Repeat("v", 1000)))
	require.Equal(t, 200, r.get("app", "/resolved/shop/prod").status)
	// A read checks the floor once it has visited every item.
	r.execute("UPDATE namespaces SET floor_revision = 2")
	for _, path := range []string{"/api/v1/configs/shop/prod", "/api/v1/resolved/shop/prod"} {
		response, err := r.open("app", path, "Accept-Encoding", "identity")
		require.NoError(t, err)
		_, err = io.Copy(io.Discard, response.Body)
		require.NoError(t, response.Body.Close())
		require.Equal(t, 200, response.StatusCode)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	}
}
