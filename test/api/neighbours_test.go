package api

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func TestADependencyDoesNotLockItsNamespace(t *testing.T) {
	r := start(t, slow)
	r.set("billing", "prod", "a", "1")
	file := "app,env,key,value,depends on\nshop,prod,first,1,billing:a\n" + manyRows("shop", 2000, "x")
	large := must(r.Admin.Import(r.ctx, upload(file, options{})))(t)
	wait.Until(t, "it is staging", func() bool { return must(r.Admin.GetImport(r.ctx, large.ID, 0))(t).Phase == events.PhaseStaging })

	must(r.As("erp").Set(r.ctx, "billing", "prod", "b", events.Edit{Value: "2"}, client.AnyVersion))(t)
	require.Equal(t, events.Cancelled, r.settle(r.Admin.Cancel(r.ctx, large.ID)).Status)
	require.Equal(t, map[string]string{"a": "1", "b": "2"}, r.values("billing", "prod"), "sweeping it leaves billing's revision alone")
}

func TestADependencyWaitsForAnEarlierImportThatMayAddIt(t *testing.T) {
	r := start(t, slow)
	adding := must(r.Admin.Import(r.ctx, upload(header+manyRows("billing", 6, "x"), options{})))(t)
	needing := r.Import("app,env,key,value,depends on\nshop,prod,a,1,billing:key.000005\n", options{})
	require.Equal(t, events.Success, needing.Status, needing.Errors)
	require.Equal(t, events.Success, r.settle(adding, nil).Status)
}

func TestAFullQueueHoldsUpNoOtherSender(t *testing.T) {
	wait.Slow(t)
	const other = "urn:example:other"
	r := start(t, slow, func(s *settings.Settings) { s.Limits.Queued, s.Principals[1].Sources = 2, []string{other} })
	completions := follow[events.Import](r, bus.ImportCompleted)
	holder := r.holding("billing")
	for i := range 6 {
		r.request(erp, fmt.Sprint(i), setting("n", fmt.Sprint(i)))
	}
	// The same key puts it on the same partition.
	r.publish(bus.ImportRequested, erp, `{"specversion":"1.0","type":"sluice.import-requested.v1","source":"`+other+
		`","id":"1","data":{"dryRun":true,"items":[{"app":"shop","env":"prod","key":"a","value":"1"}]}}`, nil)
	require.Equal(t, "writer", completions.await(1)[0].data.Operator)

	r.settle(r.Admin.Cancel(r.ctx, holder.ID))
	completions.await(8)
	history := must(r.Admin.History(r.ctx, "billing", "prod", "n", false, client.Paging{}))(t).Items
	require.Len(t, history, 6)
	for _, v := range history {
		require.Equal(t, fmt.Sprint(v.Version-1), *v.Value, "the requests that waited keep their order")
	}
}

func TestALargeImportTakesItsTurnAmongAnotherPrincipalsBacklog(t *testing.T) {
	wait.Slow(t)
	r := start(t)
	file := header + manyRows("shop", 50_000, "x")
	backlog := make([]*events.Import, 12)
	var uploads sync.WaitGroup
	for i := range backlog {
		uploads.Go(func() { backlog[i], _ = r.Admin.Import(r.ctx, upload(file, options{DryRun: true})) })
	}
	uploads.Wait()
	theirs := must(r.As("writer").Import(r.ctx, upload(file, options{DryRun: true})))(t)
	accepted := time.Now() // its createdAt is from before it was stored, which on a busy machine can take as long as an import
	theirs = r.settle(theirs, nil)
	overtook := 0
	for _, imp := range backlog {
		require.NotNil(t, imp)
		if ended := r.settle(imp, nil).FinishedAt; ended.After(accepted) && ended.Before(*theirs.FinishedAt) {
			overtook++
		}
	}
	require.LessOrEqual(t, overtook, 2, "it waits for the one that is running, and perhaps one that was just starting")
}

func TestAnImportThatCannotStoreItsPlanLetsGoOfItsNamespace(t *testing.T) {
	dir := t.TempDir()
	r := start(t, func(s *settings.Settings) { s.BlobURL = "file://" + dir })
	first := r.set("shop", "prod", "a", "1")
	plans := filepath.Join(dir, "plans")
	require.NoError(t, os.WriteFile(plans, nil, 0o600))
	rollback := must(r.Admin.Rollback(r.ctx, first.ImportID, client.FollowUp{}))(t)
	wait.Until(t, "it has failed and waits to be tried again", func() bool {
		imp := must(r.Store.Import(r.ctx, rollback.ID))(t)
		return imp.Counts.Total == 1 && imp.Phase == events.PhaseValidating
	})
	wait.Until(t, "someone else's edit goes through", func() bool {
		_, err := r.As("writer").Set(r.ctx, "shop", "prod", "b", events.Edit{Value: "2"}, client.AnyVersion)
		return err == nil
	})
	require.NoError(t, os.Remove(plans))
	require.Equal(t, events.Success, r.settle(rollback, nil).Status)
	require.Equal(t, map[string]string{"b": "2"}, r.values("shop", "prod"))
}

func TestANarrowGrantsImportsAreOnTheFirstPage(t *testing.T) {
	wait.Slow(t)
	r := start(t)
	own := r.set("shop", "prod", "a", "1")
	var writers errgroup.Group
	writers.SetLimit(8)
	for range 5100 {
		writers.Go(func() error {
			failed := model.Result{Remarks: model.Remarks{ErrorMessage: "x"}}
			_, err := r.Store.Accept(r.ctx, &model.Import{ID: uuid.NewString(), Kind: events.KindEvent, Result: failed})
			return err
		})
	}
	require.NoError(t, writers.Wait())
	page := must(r.As("reader").Imports(r.ctx, client.ImportQuery{}))(t)
	require.Len(t, page.Items, 1)
	require.Equal(t, own.ImportID, page.Items[0].ID)
	require.Empty(t, page.NextCursor)
}
