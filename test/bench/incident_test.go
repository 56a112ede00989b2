//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

// smallNamespace spreads a million items over 5,000 namespaces.
const smallNamespace = 200

func TestSearchingAmongManyNamespaces(t *testing.T) {
	s, got := startSluice(t), newSamples(t)
	d := table{app: "app", rows: *largeRows, perNamespace: smallNamespace}
	upload(t, s.api, d.csv(t), d.rows)
	upserts(t, s.db, d) // the same rows, in the table that the scan reads
	quiet(t, s.db)
	searches := []struct {
		name, text string
		found      int
	}{
		{"a text that is nowhere", "no-such-host", 0},
		{"a Chinese text that is nowhere", "没有这个", 0},
		{"a text of the last namespace", fmt.Sprintf("module%05d.", (d.rows-1)/100), 100},
		{"a text that is everywhere", "internal.example", 100},
	}
	for range *repeats {
		got.time("Scan by mysql --quick", mysqlQuick(t, s.cluster.DSN, plainQuery, 100*d.rows))
		for _, search := range searches {
			got.time("Search for "+search.name, timed(func() {
				page, err := s.api.Search(t.Context(), client.SearchQuery{Text: search.text, App: "app-*"})
				require.NoError(t, err)
				require.Len(t, page.Items, search.found)
			}))
		}
	}
	for _, search := range searches {
		atMost("Search for "+search.name+", over a scan", got.ratio("Search for "+search.name, "Scan by mysql --quick"), 1)
	}
}

func TestPreviewingARestore(t *testing.T) {
	got := newSamples(t)
	name := func(changed, among int) string {
		return fmt.Sprintf("Restore of %d changes among %d items", changed, among)
	}
	large, small := *largeRows, *largeRows/100
	for among, sizes := range map[int][]int{small: {100}, large: {100, large / 100, large / 10}} {
		t.Run(fmt.Sprint(among), func(t *testing.T) {
			s := startSluice(t)
			upload(t, s.api, table{app: "app", rows: among, perNamespace: smallNamespace}.csv(t), among)
			settle := nodetest.Settle(t, s.api)
			for _, changed := range sizes {
				then := time.Now().Format(time.RFC3339Nano)
				settle(s.api.Import(t.Context(), client.Upload{Name: "changes.csv", Content: changes(changed)}))
				quiet(t, s.db)
				for range *repeats {
					got.time(name(changed, among), timed(func() {
						require.Equal(t, changed, settle(s.api.Restore(t.Context(), events.Restoration{To: then})).Counts.Updated)
					}))
				}
			}
		})
	}
	atMost("Restore of 100 changes, among 100 times the items", got.ratio(name(100, large), name(100, small)), 1.5)
	atMost("Restore of 10 times the changes", got.ratio(name(large/10, large), name(large/100, large)), 12)
}

// changes gives new values to the first 100 keys of as many namespaces as that takes.
func changes(n int) *strings.Reader {
	var file strings.Builder
	file.WriteString("app,env,key,value\n")
	for i := range n {
		namespace := i / 100
		fmt.Fprintf(&file, "app-%03d,prod,service.module%05d.setting.%02d,%d\n", namespace, namespace*smallNamespace/100, i%100, n)
	}
	return strings.NewReader(file.String())
}
