package retention_test

import (
	"io"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

const header = "app,env,key,value\n"

var defaults = settings.Defaults().Retention

func TestTheDefaultsRemoveFilesInTurnAndKeepHistory(t *testing.T) {
	r, ctx := start(t), t.Context()
	upload := func() (*events.Import, error) {
		return r.Admin.Import(ctx, client.Upload{Content: strings.NewReader(header + "shop,prod,a,1\n"), IdempotencyKey: "first"})
	}
	settle := nodetest.Settle(t, r.Admin)
	first := settle(upload())
	second := r.Import(header+"shop,prod,a,2\n", events.ImportOptions{})
	preview := r.Import(header+"shop,prod,a,3\n", events.ImportOptions{DryRun: true})
	task, err := r.Admin.StartExport(ctx, events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: "csv"})
	require.NoError(t, err)
	task, err = r.Admin.AwaitTask(ctx, task.TaskID, nil)
	require.NoError(t, err)
	foreign := []string{"inbox/" + uuid.NewString(), "uploads/notes.txt"}
	for _, key := range append(foreign, "uploads/"+uuid.NewString()+".18c2.tmp") {
		r.put(key)
	}

	r.age(6 * day)
	require.Empty(t, r.pass(defaults))
	r.age(2 * day)
	require.Empty(t, r.pass(settings.Retention{}), "zero keeps for ever")
	require.Equal(t, map[string]int64{"previews": 1, "exports": 1}, r.pass(defaults))
	preview = settle(preview, nil)
	require.Equal(t, events.Cancelled, preview.Status)
	require.Contains(t, preview.ErrorMessage, "preview again")
	_, err = r.Admin.Download(ctx, task, io.Discard)
	require.Equal(t, events.CodeGone, client.Code(err))

	r.age(23 * day)
	young := "uploads/" + uuid.NewString() // its import is about to be recorded
	r.put(young)
	require.Equal(t, map[string]int64{"uploads": 3, "plans": 2}, r.pass(defaults), "the preview's age counts from when it expired")
	require.Equal(t, map[string]int64{"ledger_rows": 2}, r.pass(defaults))
	r.age(8 * day)
	require.Equal(t, map[string]int64{"uploads": 1, "plans": 1}, r.pass(defaults))
	require.ElementsMatch(t, append(foreign, young), r.keys())

	_, err = r.Admin.Changes(ctx, preview.ID, false, client.Paging{})
	require.Equal(t, events.CodeGone, client.Code(err))
	require.Equal(t, first.ID, settle(upload()).ID, "a repeated request is still recognised")
	require.Equal(t, events.Success, settle(r.Admin.Rollback(ctx, second.ID, client.FollowUp{})).Status)
	item, err := r.Admin.Item(ctx, "shop", "prod", "a", client.Read{})
	require.NoError(t, err)
	require.Equal(t, "1", *item.Value)
}

func TestFilesStayWhileAnImportCanStillUseThem(t *testing.T) {
	r, ctx := start(t), t.Context()
	settle := nodetest.Settle(t, r.Admin)
	failed := r.Import(header+"shop,prod,a,1\nshop,prod,,2\n", events.ImportOptions{})
	require.Equal(t, events.Failed, failed.Status)
	preview := r.Import(header+"bank,prod,a,1\n", events.ImportOptions{DryRun: true})
	r.exec("UPDATE namespaces SET holder = 999 WHERE app = 'shop'")
	retry, err := r.Admin.Retry(ctx, failed.ID, client.FollowUp{Partial: true})
	require.NoError(t, err)
	waiter, err := r.Admin.Import(ctx, client.Upload{Content: strings.NewReader(header + "shop,prod,b,1\n")})
	require.NoError(t, err)

	ages := settings.Retention{Files: day}
	r.age(400 * day)
	require.Empty(t, r.pass(ages))

	r.exec("UPDATE namespaces SET holder = NULL")
	require.Equal(t, 1, settle(retry, nil).Counts.Added)
	require.Equal(t, events.Success, settle(waiter, nil).Status)
	require.Equal(t, events.Success, settle(r.Admin.Apply(ctx, preview.ID)).Status)
	require.Equal(t, map[string]int64{"uploads": 1, "plans": 1}, r.pass(ages), "only the failed import is both old and unused")
}
