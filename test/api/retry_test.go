package api

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func TestAnInboxFileThatWasTooLargeCannotBeRetried(t *testing.T) {
	wait.Slow(t)
	dir := t.TempDir()
	r := start(t, func(s *settings.Settings) { s.BlobURL = "file://" + dir })
	completions := follow[events.Import](r, bus.ImportCompleted)
	require.NoError(t, r.Blobs.WriteAll(r.ctx, "inbox/huge.csv", []byte(header), nil))
	require.NoError(t, os.Truncate(filepath.Join(dir, "inbox", "huge.csv"), sheet.MaxFileBytes+1))
	r.request(erp, "huge", `{"file":"huge.csv"}`)
	failed := completions.await(1)[0].data
	require.Contains(t, failed.ErrorMessage, "over the limit")

	_, err := r.Admin.Retry(r.ctx, failed.ID, client.FollowUp{})
	require.Equal(t, events.CodeConflict, client.Code(err))
	require.ErrorContains(t, err, "send a new one")
}

// listed returns the namespaces of an app that are not retired.
func (r *rig) listed(app string) []events.NamespaceRef {
	return must(r.Admin.Namespaces(r.ctx, app, client.Paging{}))(r.t).Items
}

func TestTheRetryOfARetirementsPreviewRetires(t *testing.T) {
	r := start(t)
	r.set("shop", "prod", "a", "1")
	r.set("shop", "empty", "a", "1")
	must(r.Admin.Delete(r.ctx, "shop", "empty", "a", client.AnyVersion))(t)
	discarded := r.settle(r.Admin.Cancel(r.ctx, r.settle(r.Admin.Retire(r.ctx, events.Retirement{App: "shop"})).ID))

	retry := r.settle(r.Admin.Retry(r.ctx, discarded.ID, client.FollowUp{}))
	require.Equal(t, events.Previewed, retry.Status)
	require.Len(t, r.listed("shop"), 2)
	require.Equal(t, events.Success, r.settle(r.Admin.Apply(r.ctx, retry.ID)).Status)
	require.Empty(t, r.values("shop", "prod"))
	require.Empty(t, r.listed("shop"))
}

func TestTheRetryOfAnAppliedRetirementDeletesOnlyWhatWasPreviewed(t *testing.T) {
	r := start(t, slow)
	// stopped applies an app's retirement, and cancels it while it waits behind a slow import.
	stopped := func(app string) *events.Import {
		r.set(app, "prod", "a", "1")
		preview := r.settle(r.Admin.Retire(r.ctx, events.Retirement{App: app}))
		holder := r.holding(app)
		must(r.Admin.Apply(r.ctx, preview.ID))(t)
		r.settle(r.Admin.Cancel(r.ctx, preview.ID))
		r.settle(r.Admin.Cancel(r.ctx, holder.ID))
		return preview
	}

	retry := r.settle(r.Admin.Retry(r.ctx, stopped("shop").ID, client.FollowUp{}))
	require.Equal(t, events.Success, retry.Status, retry.ErrorMessage)
	require.Empty(t, r.values("shop", "prod"))
	require.Empty(t, r.listed("shop"))

	outdated := stopped("billing")
	r.set("billing", "prod", "added.since", "2")
	retry = r.settle(r.Admin.Retry(r.ctx, outdated.ID, client.FollowUp{}))
	require.Equal(t, events.Failed, retry.Status)
	require.Contains(t, retry.ErrorMessage, "run `sluice retire` to preview it again")
	require.Equal(t, map[string]string{"a": "1", "added.since": "2"}, r.values("billing", "prod"))
	require.Len(t, r.listed("billing"), 1)
}
