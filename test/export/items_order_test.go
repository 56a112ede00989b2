package export

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/events"
)

// The report is read a namespace at a time, unless it has a filter on keys or an order of its own.
func TestItemsAreTheSameByNamespaceAsInOneStatement(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		r := start(t, e, nil)
		publish(t, r.Admin, "z,prod,kb,1,,", "z,prod,ka,1,,", "m,prod,kb,1,,", "m,prod,kc,1,,", "m,prod,kd,1,,")
		publish(t, r.Admin, "m,prod,ka,2,,", "m,prod,kb,2,,", "m,prod,kc,,,delete", "a,prod,k,1,,", "a,dev,k,1,,")
		publish(t, r.Admin, "a,dev,k,,,delete")
		want := []string{"a prod k 1 1", "m prod ka 2 2", "m prod kb 2 2", "m prod kd 1 1", "z prod ka 1 1", "z prod kb 1 1"}
		check := func() {
			whole := events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: "csv", Fields: []string{"app", "env", "key", "value", "version"}}
			filtered, cut := whole, whole
			filtered.Filters, cut.MaxRows = map[string]any{"keyContains": "k"}, 3
			require.Equal(t, want, joined(rowsOf(t, r.Admin, whole)))
			require.Equal(t, want, joined(rowsOf(t, r.Admin, filtered)))
			require.Equal(t, want[:3], joined(rowsOf(t, r.Admin, cut)))
		}
		check()
		trailing, err := r.Store.TrailingWatermarks(t.Context(), 0, 10)
		require.NoError(t, err)
		for _, ns := range trailing {
			_, _, err := r.Store.RaiseWatermark(t.Context(), ns)
			require.NoError(t, err)
		}
		check()
	})
}
