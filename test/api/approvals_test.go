package api

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store/cleanup"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func TestOnePersonIsNeverAuthorAndApprover(t *testing.T) {
	r := start(t, protected)
	forbidden := requireCode(t, events.CodeForbidden)
	refuses := func(imp *events.Import, tokens ...string) {
		t.Helper()
		for _, token := range tokens {
			forbidden(r.As(token).Approve(r.ctx, imp.ID, events.Consent{}))
		}
	}
	refuses(r.propose("ann", "shop,prod,a,1\n", options{}), "ann", "ann-ci", "writer", "checker")
	refuses(r.propose(nodetest.AdminToken, "shop,prod,a,1\n", options{}), nodetest.AdminToken)

	// Neither applying another's preview nor retrying it makes it someone else's.
	preview := r.settle(r.As("ann-ci").Import(r.ctx, upload(header+"shop,prod,a,1\n", options{DryRun: true})))
	applied := r.settle(r.As("bob").Apply(r.ctx, preview.ID))
	refuses(applied, "ann", "bob")
	r.settle(r.As("cy").Reject(r.ctx, applied.ID, "not today"))
	retried := r.settle(r.As("writer").Retry(r.ctx, applied.ID, client.FollowUp{}))
	refuses(retried, "ann", "bob")
	require.Equal(t, "ann-ci", r.approve("cy", retried).Author)

	two := r.approve("ann", r.propose("writer", "shop,live,a,1\n", options{}))
	require.Equal(t, events.Proposed, two.Status)
	requireCode(t, events.CodeConflict)(r.As("ann-ci").Approve(r.ctx, two.ID, events.Consent{}))
	require.Nil(t, r.values("shop", "live"))
	require.Equal(t, []string{"ann", "bob"}, r.approve("bob", two).Approvers)
	require.Equal(t, map[string]string{"a": "1"}, r.values("shop", "live"))
}

func TestAnApproverNeedsEveryProtectedNamespaceAndSeesNoOther(t *testing.T) {
	r := start(t, protected)
	lead := r.As("prod-lead")
	wider := r.propose("ann", "shop,prod,a,1\nshop,live,a,1\n", options{})
	requireCode(t, events.CodeNotFound)(lead.Approve(r.ctx, wider.ID, events.Consent{}))

	imp := r.propose("ann", "shop,dev,a,private\nshop,prod,a,2\n", options{})
	inbox := must(lead.Imports(r.ctx, client.ImportQuery{Status: events.Proposed}))(t).Items
	require.Len(t, inbox, 1)
	require.Equal(t, imp.ID, inbox[0].ID)
	changes := must(lead.Changes(r.ctx, imp.ID, false, client.Paging{}))(t).Items
	require.Len(t, changes, 1)
	require.Equal(t, "prod", changes[0].Env)
	require.Equal(t, events.CodeForbidden, client.Code(lead.FixIt(r.ctx, imp.ID, false, io.Discard)))
	requireCode(t, events.CodeForbidden)(lead.Changes(r.ctx, imp.ID, true, client.Paging{}))
	require.Equal(t, events.Success, nodetest.Settle(t, lead)(lead.Approve(r.ctx, imp.ID, events.Consent{})).Status)
}

func TestExactlyTheApprovedChangesArePublished(t *testing.T) {
	r := start(t, protected)
	r.publishApproved("shop,prod,a,1\nshop,prod,b,1\nbank,prod,a,1\n")
	unrelated := r.propose("ann", "shop,prod,c,2\n", options{})
	moved := r.propose("ann", "shop,prod,a,2\nshop,prod,b,1\nshop,prod,d,2\n", options{})
	pruning := r.propose("ann", "bank,prod,a,2\n", options{Prune: true})
	r.publishApproved("shop,prod,a,9\nshop,prod,b,9\nbank,prod,new,9\n")

	require.Equal(t, events.Success, r.approve("bob", unrelated).Status)
	for imp, keys := range map[*events.Import]string{moved: "shop/prod a, shop/prod b", pruning: "bank/prod new"} {
		again := r.approve("bob", imp)
		require.Equal(t, events.Proposed, again.Status)
		require.True(t, strings.HasSuffix(again.ErrorMessage, "since it was proposed: "+keys), again.ErrorMessage)
		require.Empty(t, again.Approvers)
		requireCode(t, events.CodeStale)(r.As("bob").Approve(r.ctx, imp.ID, events.Consent{Round: 1}))
	}
	require.Equal(t, map[string]string{"a": "9", "b": "9", "c": "2"}, r.values("shop", "prod"))
	require.Equal(t, "9", *must(r.Admin.Changes(r.ctx, moved.ID, false, client.Paging{}))(t).Items[0].Old.Value)
	done := r.settle(r.As("bob").Approve(r.ctx, moved.ID, events.Consent{Round: 2}))
	require.Empty(t, done.ErrorMessage)
	require.Equal(t, map[string]string{"a": "2", "b": "1", "c": "2", "d": "2"}, r.values("shop", "prod"))
}

func TestRacingDecisionsPublishOnceOrNotAtAll(t *testing.T) {
	r := start(t, protected)
	approve := func(token string) func(imp, rival *events.Import) error {
		return func(imp, _ *events.Import) error {
			_, err := r.As(token).Approve(r.ctx, imp.ID, events.Consent{})
			return err
		}
	}
	for name, race := range map[string]func(imp, rival *events.Import) error{
		"approval": approve("cy"),
		"cancel":   func(imp, _ *events.Import) error { _, err := r.Admin.Cancel(r.ctx, imp.ID); return err },
		"reject":   func(imp, _ *events.Import) error { _, err := r.As("cy").Reject(r.ctx, imp.ID, "no"); return err },
		"edit":     func(_, rival *events.Import) error { return approve("cy")(rival, nil) },
	} {
		for round := range 4 {
			app := fmt.Sprint(name, round)
			imp := r.propose("ann", app+",prod,a,1\n", options{})
			_, err := r.Admin.Set(r.ctx, app, "prod", "a", events.Edit{Value: "2"}, client.AnyVersion)
			var edit *client.ProposedError
			require.ErrorAs(t, err, &edit)
			r.settle(edit.Import, nil)

			var racers sync.WaitGroup
			for _, racer := range []func(imp, rival *events.Import) error{approve("bob"), race} {
				racers.Go(func() { assert.Contains(t, []int{0, events.CodeConflict}, client.Code(racer(imp, edit.Import)), app) })
			}
			racers.Wait()
			var published []string
			for value, one := range map[string]*events.Import{"1": imp, "2": edit.Import} {
				if r.settle(one, nil).Status == events.Success {
					published = append(published, value)
				}
			}
			if len(published) == 0 {
				require.Contains(t, []string{"cancel", "reject"}, name)
				require.Nil(t, r.values(app, "prod"), app)
				continue
			}
			ns := must(r.Admin.Namespace(r.ctx, app, "prod", client.Read{}))(t)
			require.Equal(t, int64(1), ns.Revision, app)
			require.Equal(t, published, []string{*ns.Items[0].Value}, app)
		}
	}
}

func TestAProposalIsAnnouncedAndItsSenderToldOnlyOfTheDecision(t *testing.T) {
	const secret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5MDE="
	hooked := make(chan string, 2)
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		assert.NoError(t, must(webhooks.NewWebhook(secret))(t).Verify(body, request.Header))
		hooked <- string(body)
	}))
	t.Cleanup(chat.Close)
	r := start(t, protected, func(s *settings.Settings) { s.Callbacks.ProposalURL, s.Callbacks.Secret = chat.URL, secret })
	proposals, completions := follow[events.Import](r, bus.ImportProposed), follow[events.Import](r, bus.ImportCompleted)

	r.request(erp, "1", `{"reason":"CHG-7","items":[{"app":"billing","env":"prod","key":"db.password","value":"hunter2"}]}`)
	announced := proposals.await(1)[0]
	require.Equal(t, "CHG-7", announced.data.Reason)
	require.NotContains(t, announced.body, "hunter2")
	require.JSONEq(t, announced.body, <-hooked)

	// The sender's next import does not wait for the decision.
	r.request(erp, "2", `{"items":[{"app":"billing","env":"dev","key":"a","value":"1"}]}`)
	require.Equal(t, "2", completions.await(1)[0].data.Request.ID)
	r.settle(r.As("bob").Reject(r.ctx, announced.data.ID, "wrong host"))
	decided := completions.await(2)[1].data
	require.Equal(t, events.Cancelled, decided.Status)
	require.Equal(t, "rejected by bob, so nothing was published: wrong host", decided.ErrorMessage)
}

func TestAnEmergencyIsAnAdminsAndIsRecorded(t *testing.T) {
	r := start(t, protected)
	imp := r.propose(nodetest.AdminToken, "shop,live,a,1\n", options{})
	requireCode(t, events.CodeForbidden)(r.As("bob").Approve(r.ctx, imp.ID, events.Consent{Emergency: "outage"}))
	requireCode(t, events.CodeInvalid)(r.Admin.Approve(r.ctx, imp.ID, events.Consent{Emergency: " "}))
	require.Equal(t, events.Success, r.settle(r.Admin.Approve(r.ctx, imp.ID, events.Consent{Emergency: "outage"})).Status)

	var trail []string
	for _, record := range must(r.Admin.Audit(r.ctx, client.AuditQuery{}))(t).Items {
		if record.Ref == imp.ID && record.Action != "refusal" {
			trail = append(trail, record.Action+" "+record.Env+" "+record.Detail)
		}
	}
	require.Equal(t, []string{
		`change live kind=file emergency="outage"`, `emergency live author=admin round=1 comment="outage"`, "propose live author=admin round=1 needed=2",
	}, trail)
	require.Contains(t, r.get("/metrics"), "sluice_emergency_approvals_total 1")
}

func TestAProposalExpiresLikeAPreview(t *testing.T) {
	r := start(t, protected)
	imp := r.propose("ann", "shop,prod,a,1\n", options{})
	old := must(cleanup.OldPreviews(r.ctx, r.Store, 0, 10))(t)
	require.Len(t, old, 1)
	require.Error(t, r.Store.ExpirePreview(r.ctx, old[0], time.Hour))
	require.NoError(t, r.Store.ExpirePreview(r.ctx, old[0], 0))
	require.Contains(t, r.settle(imp, nil).ErrorMessage, "the proposal was not approved within")
	requireCode(t, events.CodeConflict)(r.As("bob").Approve(r.ctx, imp.ID, events.Consent{}))
}

func TestHistoryAndReportsShowTheAuthorTheApproversAndTheReason(t *testing.T) {
	r := start(t, protected)
	preview := r.settle(r.As("checker").Import(r.ctx, upload(header+"shop,live,a,1\n", options{DryRun: true, Reason: "draft"})))
	imp := r.approve("cy", r.approve("bob", r.settle(r.As("ann").WithReason("=双十一").Apply(r.ctx, preview.ID))))
	must(r.Admin.WithReason("typo").Set(r.ctx, "shop", "dev", "a", events.Edit{Value: "1"}, client.AnyVersion))(t)
	r.set("shop", "dev", "a", "2")

	v := must(r.Admin.History(r.ctx, "shop", "live", "a", false, client.Paging{}))(t).Items[0]
	want := []any{"ann", "checker", []string{"bob", "cy"}, "=双十一"}
	require.Equal(t, want, []any{v.Operator, v.Author, *v.Approvers, v.Reason})
	require.Equal(t, want, []any{imp.Operator, imp.Author, imp.Approvers, imp.Reason})
	for _, report := range []string{"CONFIG_CHANGES", "IMPORTS"} {
		var file bytes.Buffer
		request := events.ExportRequest{ReportCode: report, Format: "csv", Fields: []string{"operator", "author", "approvers", "reason"}}
		must(r.Admin.Export(r.ctx, request, &file))(t)
		require.ElementsMatch(t, []string{"admin,admin,,", "admin,admin,,typo", `ann,checker,"bob, cy",'=双十一`},
			strings.Split(strings.TrimSpace(file.String()), "\r\n")[1:], report)
	}
	for _, reason := range []string{strings.Repeat("长", 1001), "\xff", "\x1b[2J"} {
		c := r.Admin.WithReason(reason)
		requireCode(t, events.CodeInvalid)(c.Delete(r.ctx, "shop", "dev", "a", client.AnyVersion))
		requireCode(t, events.CodeInvalid)(c.Rollback(r.ctx, imp.ID, client.FollowUp{}))
		requireCode(t, events.CodeInvalid)(c.Import(r.ctx, upload(header, options{})))
	}
}
