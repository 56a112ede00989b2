//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
)

// growth compares some work at a size, and at ten times that. prepare gets a new server, on which the apps live* are protected.
func growth(t *testing.T, what string, size int, prepare func(t *testing.T, api *client.Client, size int) (work func())) {
	got, name := newSamples(t), func(size int) string { return fmt.Sprintf("%s: %d", what, size) }
	for _, size := range []int{size, 10 * size} {
		t.Run(name(size), func(t *testing.T) {
			c := cluster.New(t)
			c.Configure("protect: [{app: 'live*', env: prod}]")
			work := prepare(t, c.Start("").Admin, size)
			for range *repeats {
				got.time(name(size), timed(work))
			}
		})
	}
	atMost(what+": ten times as many", got.ratio(name(10*size), name(size)), 12)
}

// importing returns a function that imports rows of app, env, key and value, and expects a status.
func importing(t *testing.T, api *client.Client, want events.Status, rows int, row func(int) string) func() {
	var file strings.Builder
	file.WriteString("app,env,key,value\n")
	for i := range rows {
		file.WriteString(row(i) + "\n")
	}
	return func() {
		imp := nodetest.Settle(t, api)(api.Import(t.Context(), client.Upload{Name: "rows.csv", Content: strings.NewReader(file.String())}))
		require.Equal(t, want, imp.Status, imp.ErrorMessage)
	}
}

func TestGrowthOfASearchWithReveal(t *testing.T) {
	growth(t, "A search with reveal, by the items of 50 namespaces", 20_000, func(t *testing.T, api *client.Client, items int) func() {
		importing(t, api, events.Success, items, func(i int) string {
			return fmt.Sprintf("app%d,prod,key.%d.%s,value-%[2]d", i%50, i, []string{"password", "name"}[min(i/50%10, 1)])
		})()
		return func() {
			page, err := api.Search(t.Context(), client.SearchQuery{Text: "nowhere", Reveal: true})
			require.NoError(t, err)
			require.Empty(t, page.Items)
		}
	})
}

func TestGrowthOfProposals(t *testing.T) {
	growth(t, "A proposal, by its rows", 100_000, func(t *testing.T, api *client.Client, rows int) func() {
		return importing(t, api, events.Proposed, rows, func(i int) string {
			return fmt.Sprintf("live%d,prod,key.%d,https://host-%[2]d.internal.example:8443/api", i/200, i)
		})
	})
	growth(t, "A proposal, by its apps, among as many that have includes", 500, func(t *testing.T, api *client.Client, apps int) func() {
		importing(t, api, events.Success, 1, func(int) string { return "shared,base,k,v" })()
		importing(t, api, events.Success, apps, func(i int) string { return fmt.Sprintf("app%d,base,sluice.include,shared", i) })()
		return importing(t, api, events.Proposed, apps, func(i int) string { return fmt.Sprintf("live%d,prod,k,v", i) })
	})
}
