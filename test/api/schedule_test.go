package api

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/retention"
	"github.com/sluice/sluice/test/internal/nodetest"
)

var shanghai = time.FixedZone("", 8*60*60)

func tomorrow() events.Release {
	return events.Release{At: time.Now().Add(24 * time.Hour).In(shanghai).Format(time.RFC3339)}
}

// comeDue makes it as if a schedule's time had come a while ago.
func (r *rig) comeDue(imp *events.Import, ago time.Duration) *events.Import {
	r.t.Helper()
	require.Equal(r.t, events.Scheduled, imp.Status, imp.ErrorMessage)
	at := time.Now().Add(-ago)
	require.NoError(r.t, r.Store.DB.Exec(r.ctx, "UPDATE imports SET spec = JSON_SET(spec, '$.options.at', ?, '$.scheduled.due', ?) WHERE id = ?",
		at.Format(time.RFC3339), at.UnixMilli(), imp.ID))
	return r.awaitImport(imp.ID, "its time has come", func(imp *events.Import) bool { return imp.Status.Settled() && imp.Status != events.Scheduled })
}

func TestAScheduledChangeIsPublishedAtItsTime(t *testing.T) {
	r := start(t)
	completed := follow[events.Import](r, bus.ImportCompleted)
	at := time.Now().Add(2 * time.Second).In(shanghai)
	imp := r.Import(header+"shop,prod,size,1\n", options{Release: events.Release{At: at.Format(time.RFC3339Nano)}})
	_, body := r.raw("reader", "GET /imports/"+imp.ID, "")
	assert.Contains(t, body, `"scheduledAt":"`+at.Format(time.RFC3339Nano))
	imp = r.awaitEnd(imp.ID)
	require.Equal(t, events.Success, imp.Status)
	assert.False(t, imp.FinishedAt.Before(at.Truncate(time.Millisecond)))
	assert.Equal(t, events.Success, completed.await(1)[0].data.Status, "waiting is no completion")
}

func TestAScheduleOutlastsARestartAndRetentionAndHoldsNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	same := []nodetest.Option{backend(t), func(s *settings.Settings) { s.DataDir = dir }}
	r := startOn(t, same...)
	imp := r.Import(header+"shop,prod,size,2\n", options{Release: tomorrow()})
	withdrawn := r.heldEdit(r.Admin.WithRelease(tomorrow()).Set(r.ctx, "shop", "prod", "other", events.Edit{Value: "x"}, client.AnyVersion))
	assert.Len(t, must(r.Admin.Imports(r.ctx, client.ImportQuery{Status: events.Scheduled}))(t).Items, 2)
	r.set("shop", "prod", "edited", "meanwhile")
	assert.Equal(t, events.Cancelled, must(r.Admin.Cancel(r.ctx, withdrawn.ID))(t).Status)
	r.Stop()

	r = startOn(t, same...)
	preview := r.Import(header+"shop,prod,size,3\n", options{DryRun: true})
	brief := settings.Retention{Previews: time.Nanosecond, Files: time.Nanosecond}
	must(retention.New(retention.Config{Retention: brief, Store: r.Store, Blobs: r.Blobs, Log: r.Log}).Pass(r.ctx))(t)
	require.Equal(t, "preview_expired", must(r.Admin.GetImport(r.ctx, preview.ID, 0))(t).ErrorCode)
	assert.Equal(t, events.Success, r.comeDue(must(r.Admin.GetImport(r.ctx, imp.ID, 0))(t), 59*time.Minute).Status)
	assert.Equal(t, map[string]string{"size": "2", "edited": "meanwhile"}, r.values("shop", "prod"))
}

func TestAScheduleFailsIfItIsLateOrItsChangesAreOthers(t *testing.T) {
	r := start(t)
	completed := follow[events.Import](r, bus.ImportCompleted)
	r.set("shop", "prod", "size", "1")
	preview := r.Import(header+"shop,prod,size,2\n", options{DryRun: true})
	stale, late := r.settle(r.Admin.WithRelease(tomorrow()).Apply(r.ctx, preview.ID)), r.Import(header+"shop,prod,a,1\n", options{Release: tomorrow()})
	r.set("shop", "prod", "size", "a colleague's")
	assert.Equal(t, "stale_schedule", r.comeDue(stale, 0).ErrorCode)
	assert.Equal(t, "too_late", r.comeDue(late, 61*time.Minute).ErrorCode)
	assert.Equal(t, map[string]string{"size": "a colleague's"}, r.values("shop", "prod"))
	assert.Equal(t, "too_late", completed.await(5)[4].data.ErrorCode)
	assert.Contains(t, r.get("/metrics"), "sluice_schedules_failed_total 2")
	assert.Equal(t, events.Success, r.settle(r.Admin.Retry(r.ctx, late.ID, client.FollowUp{})).Status)
}

func TestAScheduleNeedsItsAuthorsAndApproversGrantsAtItsTime(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	same := []nodetest.Option{backend(t), protected, func(s *settings.Settings) { s.DataDir = dir }}
	r := startOn(t, same...)
	r.publishApproved("shop,prod,size,1\n")
	approved := func(author, approver, key string, release events.Release) *events.Import {
		return r.approve(approver, r.propose(author, "shop,prod,"+key+",2\n", options{Release: release}))
	}
	gradual := tomorrow()
	gradual.Rollout = "50%"
	kept, ofLeaver, byLeaver := approved("ann", "bob", "size", gradual), approved("checker", "bob", "a", tomorrow()), approved("ann", "cy", "b", tomorrow())
	r.Stop()

	r = startOn(t, append(same, func(s *settings.Settings) {
		s.Principals = slices.DeleteFunc(s.Principals, func(p auth.Principal) bool { return p.Name == "checker" || p.Name == "cy" })
	})...)
	all := r.startPods("shop", 2, true)
	assert.Equal(t, events.Failed, r.comeDue(ofLeaver, 0).Status)
	assert.Equal(t, "approvals_lost", r.comeDue(byLeaver, 0).ErrorCode)
	require.Equal(t, events.Rolling, r.comeDue(kept, 0).Status)
	r.awaitValue(all, "size", "2", 1)
	require.Equal(t, events.Success, r.advance(kept).Status)
	assert.Equal(t, map[string]string{"size": "2"}, r.values("shop", "prod"))
	assert.Equal(t, "propose approve schedule rollout rollout change", strings.Join(r.actionsOf(t, kept.ID), " "))
}
