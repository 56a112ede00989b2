package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/instances"
	"github.com/sluice/sluice/pkg/events"
)

func TestAnImportIsPickedUpOnlyInEveryLayerThatItChanged(t *testing.T) {
	r := newRig(t)
	untouched := model.Name{App: "bank", Env: "dev"}
	r.publishItems(shop, kv("a", "1"))
	j := r.staging(2, events.ImportOptions{}, shop, bank, untouched)
	require.NoError(t, j.stage(0, shop, kv("a", "2")))
	require.NoError(t, j.stage(1, bank, kv("a", "1")))
	at := func(name model.Name, revision int64) model.Namespace {
		return model.Namespace{Name: name, Revision: revision}
	}
	runs := func(name string, layers ...model.Namespace) instances.Running {
		return instances.Running{Instance: instances.Instance{Name: name}, Layers: layers}
	}
	for tracker, running := range map[string][]instances.Running{
		"one": {
			runs("both", at(shop, 2), at(bank, 1), at(untouched, 0)), runs("half", at(shop, 2), at(bank, 0)),
			runs("later", at(shop, 3)), runs("lost", at(shop, 120)), runs("moved", at(shop, 1)), runs("elsewhere", at(untouched, 0)),
		},
		"other": {runs("moved", at(shop, 2))},
	} {
		require.NoError(t, instances.AddTracker(r.ctx, r.Store, tracker))
		require.NoError(t, instances.SaveInstances(r.ctx, r.Store, tracker, running))
	}
	found, err := instances.OfImport(r.ctx, r.Store, j.record(), instances.Filter{Limit: 10})
	require.NoError(t, err)
	require.Zero(t, found.Total, "nothing is published yet")

	require.True(t, j.advance())
	r.publishItems(shop, kv("a", "3"))
	pickedUp := map[string]bool{}
	for filter := (instances.Filter{Limit: 2}); ; {
		found, err := instances.OfImport(r.ctx, r.Store, j.record(), filter)
		require.NoError(t, err)
		require.Equal(t, [2]int{5, 3}, [2]int{found.Total, found.UpToDate})
		if len(found.Page) == 0 {
			break
		}
		for _, f := range found.Page {
			pickedUp[f.Name] = f.UpToDate
			filter.AfterName, filter.AfterID = f.Name, f.ID
		}
	}
	require.Equal(t, map[string]bool{"both": true, "half": false, "later": true, "lost": false, "moved": true}, pickedUp)
}
