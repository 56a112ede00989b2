package api

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest"
	"github.com/sluice/sluice/services/ingest/source"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func (r *rig) approveRound(token string, imp *events.Import) *events.Import {
	r.t.Helper()
	return r.settle(r.As(token).Approve(r.ctx, imp.ID, events.Consent{Round: imp.Proposal.Round}))
}

// proposePreview has ann apply a preview that she has just asked for.
func (r *rig) proposePreview(preview *events.Import, err error) *events.Import {
	r.t.Helper()
	imp := r.settle(r.As("ann").Apply(r.ctx, r.settle(preview, err).ID))
	require.Equal(r.t, events.Proposed, imp.Status, imp.ErrorMessage)
	return imp
}

func TestAnApproverCannotPutTheirOwnValueIntoAPromotion(t *testing.T) {
	r := start(t, protected)
	r.publishApproved("shop,prod,same,1\n")
	r.Import(header+"shop,staging,a,ann's\nshop,staging,same,1\nshop,staging,db.password,x\n", options{})
	imp := r.proposePreview(r.As("ann").Promote(r.ctx, events.Promotion{App: "shop", From: "staging", To: "prod"}))
	r.Import(header+"shop,staging,a,bob's\nshop,staging,b,bob's\n", options{})

	imp = r.approve("bob", imp)
	require.Equal(t, events.Success, imp.Status, imp.ErrorMessage)
	require.Equal(t, map[string]string{"a": "ann's", "same": "1"}, r.values("shop", "prod"))
	require.Equal(t, events.Counts{Total: 2, Added: 1, Unchanged: 1}, imp.Counts)
	require.Contains(t, imp.WarningCodes, "secrets_not_promoted")
}

func TestAReplacementAndARestorationKeepToTheRowsThatWereSeen(t *testing.T) {
	r := start(t, protected)
	r.publishApproved("shop,prod,a,db-1\n")
	replacement := r.proposePreview(r.As("ann").Replace(r.ctx, events.Replacement{Old: "db-1", New: "db-2"}))
	r.publishApproved("shop,prod,b,db-1\n")
	require.Equal(t, events.Success, r.approve("bob", replacement).Status)
	require.Equal(t, map[string]string{"a": "db-2", "b": "db-1"}, r.values("shop", "prod"))

	restoration := r.proposePreview(r.As("ann").Restore(r.ctx, events.Restoration{App: "shop", Env: "prod", Revision: 1}))
	r.publishApproved("shop,prod,hotfix,1\n")
	require.Equal(t, events.Success, r.approve("bob", restoration).Status)
	require.Equal(t, map[string]string{"a": "db-1", "hotfix": "1"}, r.values("shop", "prod"))
}

func TestALaterRoundMustBeNamed(t *testing.T) {
	r := start(t, protected)
	r.publishApproved("shop,prod,a,1\n")
	imp := r.propose("ann", "shop,prod,a,2\n", options{Prune: true})
	r.publishApproved("shop,prod,hotfix,1\n")
	imp = r.approve("bob", imp)
	require.Equal(t, 2, imp.Proposal.Round)
	_, err := r.As("bob").Approve(r.ctx, imp.ID, events.Consent{})
	require.ErrorContains(t, err, "--round 2")
	require.Contains(t, r.values("shop", "prod"), "hotfix")
	require.Equal(t, events.Success, r.approveRound("bob", imp).Status)
}

func TestAnEditWhoseKeyHasMovedGoesToANewRound(t *testing.T) {
	r := start(t, protected)
	r.publishApproved("shop,prod,a,1\nshop,prod,b,1\n")
	var edits []*events.Import
	for key, body := range map[string]string{"a": `{"value":"2"}`, "b": `{"description":"only this"}`} {
		_, answer := r.raw("ann", "PUT /configs/shop/prod/items/"+key, body, "If-Match", `"1"`)
		edits = append(edits, &events.Import{})
		require.NoError(t, json.Unmarshal([]byte(answer), edits[len(edits)-1]))
	}
	r.publishApproved("shop,prod,a,hotfix\nshop,prod,b,hotfix\n")
	for _, imp := range edits {
		imp = r.approve("bob", imp)
		require.Equal(t, events.Proposed, imp.Status, imp.ErrorMessage)
		require.Equal(t, events.Success, r.approveRound("bob", imp).Status)
	}
	require.Equal(t, map[string]string{"a": "2", "b": "hotfix"}, r.values("shop", "prod"))

	var actions []string
	for _, record := range must(r.Admin.Audit(r.ctx, client.AuditQuery{Key: "b"}))(t).Items {
		actions = append(actions, record.Action)
	}
	require.Equal(t, []string{"change", "approve", "propose", "approve", "propose"}, actions)
}

func TestAPreviewOutlastsAChangeToOtherKeysOnly(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,prod,a,1\nshop,prod,b,1\n", options{})
	preview := func(rows string) string { return r.Import(header+rows, options{DryRun: true}).ID }
	unrelated, overwrites, reverts := preview("shop,prod,a,2\n"), preview("shop,prod,b,2\n"), preview("shop,prod,b,1\nshop,prod,c,1\n")
	r.set("shop", "prod", "b", "hotfix")

	require.Equal(t, events.Success, r.settle(r.Admin.Apply(r.ctx, unrelated)).Status)
	requireCode(t, events.CodeStale)(r.Admin.Apply(r.ctx, overwrites))
	stale := r.settle(r.Admin.Apply(r.ctx, reverts))
	require.Equal(t, "stale_preview", stale.ErrorCode)
	require.Contains(t, stale.ErrorMessage, "shop/prod b")
	r.settle(r.Admin.Retry(r.ctx, reverts, client.FollowUp{}))
	require.Equal(t, map[string]string{"a": "2", "b": "hotfix", "c": "1"}, r.values("shop", "prod"))
}

func TestARetryDoesNotOverwriteALaterChangeUnlessForced(t *testing.T) {
	r := start(t)
	r.set("shop", "prod", "a", "1")
	failed := r.Import(header+"shop,prod,a,2\nshop,prod,b,2\nshop,prod,,2\n", options{Force: true})
	r.Import(header+"shop,prod,a,hotfix\nshop,prod,b,hotfix\n", options{})
	retried := r.settle(r.Admin.Retry(r.ctx, failed.ID, client.FollowUp{Partial: true}))
	require.ElementsMatch(t, []string{"2 version_conflict", "3 version_conflict", "4 required"}, codes(retried))
	r.settle(r.Admin.Retry(r.ctx, failed.ID, client.FollowUp{Partial: true, Force: true}))
	require.Equal(t, map[string]string{"a": "2", "b": "2"}, r.values("shop", "prod"))
}

func TestAnEmergencyIsMarkedWhereverItsChangeAppears(t *testing.T) {
	r := start(t, protected)
	imp := r.propose("ann", "shop,prod,a,1\n", options{})
	imp = r.settle(r.Admin.Approve(r.ctx, imp.ID, events.Consent{Emergency: "the site is down"}))
	require.Equal(t, "the site is down", imp.Emergency)
	require.Equal(t, imp.Emergency, must(r.Admin.History(r.ctx, "shop", "prod", "a", false, client.Paging{}))(t).Items[0].Emergency)
	require.Contains(t, must(r.Admin.Audit(r.ctx, client.AuditQuery{Action: "change"}))(t).Items[0].Detail, imp.Emergency)
	for _, code := range []string{"CONFIG_CHANGES", "IMPORTS"} {
		_, report := r.raw(nodetest.AdminToken, "POST /reports/export", `{"reportCode":"`+code+`","format":"csv"}`)
		require.Contains(t, report, imp.Emergency, code)
	}

	// An emergency from before its reason was among the credits gets it from the migration.
	engine := map[bool]string{true: "sqlite", false: "mysql"}[r.Settings.Embedded()]
	migration := must(os.ReadFile("../../internal/store/migrations/" + engine + "/00015_sealing_and_audit.sql"))(t)
	for _, statement := range []string{"UPDATE import_credits SET emergency = NULL", regexp.MustCompile(`UPDATE import_credits[^;]*`).FindString(string(migration))} {
		require.NoError(t, r.Store.DB.Exec(r.ctx, statement))
	}
	require.Equal(t, imp.Emergency, must(r.Admin.History(r.ctx, "shop", "prod", "a", false, client.Paging{}))(t).Items[0].Emergency)
}

func TestAccessIsForAuditors(t *testing.T) {
	r := start(t, protected)
	requireCode(t, events.CodeForbidden)(r.As("writer").Access(r.ctx, "shop", "prod"))
	access := must(r.Admin.Access(r.ctx, "Shop", "prod"))(t)
	require.Equal(t, 1, access.Approvals)
	may := map[string]string{}
	for _, p := range access.Principals {
		may[p.Name] = strings.Join(slices.Concat(p.Allow, p.WritesBeneath), " ")
	}
	require.Subset(t, may, map[string]string{"reader": "read", "prod-lead": "read approve", "writer": "read propose write shop/base shop/default"})
	require.NotContains(t, may, "stranger")
}

func TestTheRetryOfAnImportThatHadNoPlanSparesLaterChanges(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,prod,a,1\nshop,prod,b,1\n", options{})
	never := ingest.NewImport(events.KindFile, model.Actor{Name: "admin"}, "", options{Prune: true})
	require.NoError(t, r.Blobs.WriteAll(r.ctx, blobs.Uploads+never.ID, []byte(header+"shop,prod,a,2\n"), nil))
	never.Input, never.Remarks = source.Input(source.File(blobs.Uploads+never.ID)), model.Failing(model.Message{Text: "gave up"})
	must(r.Store.Accept(r.ctx, never))(t)
	time.Sleep(2 * time.Millisecond) // a moment is known to the millisecond

	r.set("shop", "prod", "a", "hotfix")
	require.Equal(t, []string{"2 version_conflict"}, codes(r.settle(r.Admin.Retry(r.ctx, never.ID, client.FollowUp{}))))
	r.Import(header+"shop,prod,a,2\nshop,prod,c,hotfix\n", options{})
	require.Contains(t, r.settle(r.Admin.Retry(r.ctx, never.ID, client.FollowUp{})).WarningCodes, "not_pruned")
	require.Equal(t, map[string]string{"a": "2", "c": "hotfix"}, r.values("shop", "prod"))
}
