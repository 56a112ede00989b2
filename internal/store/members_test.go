package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

func (j *job) newNamespaces() (names []model.Name) {
	first, count, err := j.NewNamespaces(j.ctx, j.record())
	require.NoError(j.t, err)
	require.Len(j.t, first, count)
	for _, m := range first {
		names = append(names, m.Name)
	}
	return names
}

func TestAnImportListsTheNamespacesThatItMade(t *testing.T) {
	for name, recovered := range map[string]bool{"plainly": false, "after a recovery": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.publishItems(shop, kv("a", "1"))
			if recovered {
				r.recover()
			}

			cancelled := r.staging(1, events.ImportOptions{}, bank)
			require.NoError(t, r.Cancel(r.ctx, cancelled.seq, bob))
			cancelled.sweep()

			published := r.staging(2, events.ImportOptions{}, shop, bank)
			require.NoError(t, published.stage(0, shop, kv("b", "1")))
			require.NoError(t, published.stage(1, bank, kv("a", "1")))
			require.Empty(t, published.newNamespaces(), "nothing is made before the import is published")
			require.True(t, published.advance())

			require.Equal(t, []model.Name{bank}, published.newNamespaces())
			require.Empty(t, cancelled.newNamespaces())
		})
	}
}
