package api

import (
	"bytes"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (r *rig) secretly(key, value string) *events.Item {
	return must(r.Admin.Set(r.ctx, "shop", "prod", key, events.Edit{Value: value, Secret: new(true)}, client.AnyVersion))(r.t)
}

func (r *rig) requireMasked(key string) {
	r.t.Helper()
	item := must(r.As("writer").Item(r.ctx, "shop", "prod", key, client.Read{}))(r.t)
	require.True(r.t, item.Masked, "%s is public", key)
}

func TestDeletingASecretAndRetryingAnotherPersonsImportShowsNothing(t *testing.T) {
	r := start(t)
	writer := r.As("writer")
	r.secretly("pin", "old")
	failed := r.Import(header+"shop,prod,pin,s3cret\nshop,prod,,x\n", options{})
	must(writer.Delete(r.ctx, "shop", "prod", "pin", client.AnyVersion))(t)
	require.Equal(t, events.Partial, r.settle(writer.Retry(r.ctx, failed.ID, client.FollowUp{Partial: true, Force: true})).Status)
	r.requireMasked("pin")

	// Nor does the key's being made public expose what was meant for it while it was secret.
	must(r.Admin.Set(r.ctx, "shop", "prod", "pin", events.Edit{Value: "open", Secret: new(false)}, client.AnyVersion))(t)
	r.settle(writer.Retry(r.ctx, failed.ID, client.FollowUp{Partial: true, Force: true}))
	r.requireMasked("pin")
}

func TestOnlyTheRevealGrantUndoesMakingAKeySecret(t *testing.T) {
	r := start(t)
	writer := r.As("writer")
	r.set("shop", "prod", "pin", "s3cret")
	r.secretly("pin", "s3cret")
	preview := r.Import(withSecret+"shop,prod,pin,s3cret,false\n", options{DryRun: true})
	require.Contains(t, fmt.Sprint(preview.Warnings), "secrets are made public")
	_, err := writer.Apply(r.ctx, preview.ID)
	require.Equal(t, events.CodeForbidden, client.Code(err))

	overruled := r.settle(writer.Import(r.ctx, upload(withSecret+"shop,prod,pin,s3cret,false\n", options{})))
	require.Contains(t, fmt.Sprint(overruled.Warnings), "needs the reveal grant")
	r.requireMasked("pin")
	r.settle(r.Admin.Apply(r.ctx, preview.ID))
	require.Equal(t, "s3cret", *must(writer.Item(r.ctx, "shop", "prod", "pin", client.Read{}))(t).Value)
}

func TestAFixItWorkbookHidesAKeyThatHasSinceBecomeSecret(t *testing.T) {
	r := start(t)
	failed := r.Import(header+"shop,prod,pin,s3cret\nshop,prod,,x\n", options{})
	require.Contains(t, r.fixItText(failed.ID, false), "s3cret")
	r.secretly("pin", "s3cret")
	require.NotContains(t, r.fixItText(failed.ID, false), "s3cret")
	require.Contains(t, r.fixItText(failed.ID, true), "s3cret")

	var book bytes.Buffer
	require.NoError(t, r.Admin.FixIt(r.ctx, failed.ID, false, &book))
	again := r.settle(r.Admin.Import(r.ctx, client.Upload{Content: &book, Options: options{Partial: true, DryRun: true}}))
	require.Contains(t, fmt.Sprint(again.Warnings), "****** keeps the stored secret")
}

func TestALineWithTheWrongDelimiterIsNotQuoted(t *testing.T) {
	r := start(t)
	imp := r.Import(header+"shop,prod,a,1\nshop;prod;db.password;s3cret\n", options{})
	require.Equal(t, []string{"3 short_row"}, codes(imp))
	require.NotContains(t, fmt.Sprint(imp.Errors), "s3cret")
}

func TestAGuessAtASecretLooksTheSameRightOrWrongUntilItIsPublished(t *testing.T) {
	r := start(t)
	writer := r.As("writer")
	r.secretly("pin", "1234")
	seen := func(guess, more string, o options) string {
		imp := r.settle(writer.Import(r.ctx, upload("app,env,key,value,version\nshop,prod,pin,"+guess+more, o)))
		changes := must(writer.Changes(r.ctx, imp.ID, false, client.Paging{}))(t)
		return fmt.Sprint(imp.Status, imp.Counts, imp.Errors, imp.Warnings, len(changes.Items), r.fixItText(imp.ID, false))
	}
	for _, c := range []struct {
		more    string
		options options
	}{
		{",\n", options{DryRun: true}}, {",\n", options{OnExisting: "skip"}}, {",\n", options{OnExisting: "fail"}},
		{",0\n", options{}}, {",\nshop,prod,,x,\n", options{}},
	} {
		require.Equal(t, seen("0000", c.more, c.options), seen("1234", c.more, c.options), "%+v", c)
	}

	// A job that imports the same file every night still publishes nothing.
	same := r.settle(writer.Import(r.ctx, upload(header+"shop,prod,pin,1234\n", options{})))
	require.Equal(t, events.Counts{Total: 1, Unchanged: 1}, same.Counts)
	require.EqualValues(t, 1, must(writer.Set(r.ctx, "shop", "prod", "pin", events.Edit{Value: "1234"}, client.AnyVersion))(t).Version)
	require.Equal(t, 1, r.Import(header+"shop,prod,pin,1234\n", options{DryRun: true}).Counts.Unchanged, "the reveal grant is told")
}

func TestAPromotionShowsItsValuesOnlyToThoseWhoMayReadTheirSource(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Principals[2].Grants[0].Allow = []auth.Action{auth.Write} })
	prodOnly := r.As("reader")
	r.set("shop", "dev", "a", "from-dev")
	preview := r.settle(r.Admin.Promote(r.ctx, events.Promotion{App: "shop", From: "dev", To: "prod"}))
	cancelled := r.settle(r.Admin.Promote(r.ctx, events.Promotion{App: "shop", From: "dev", To: "prod"}))
	r.settle(r.Admin.Cancel(r.ctx, cancelled.ID))
	retried := r.settle(r.Admin.Retry(r.ctx, cancelled.ID, client.FollowUp{}))
	for _, route := range []string{
		"GET /imports/" + preview.ID + "/changes", "GET /imports/" + retried.ID + "/changes", "GET /imports/" + cancelled.ID + "/fixit",
		"POST /imports/" + preview.ID + "/apply", "POST /imports/" + cancelled.ID + "/retry",
	} {
		status, body := r.raw("reader", route, "")
		require.Equal(t, http.StatusForbidden, status, route)
		require.Contains(t, body, "no read grant on shop/dev", route)
	}
	require.Equal(t, events.Previewed, must(prodOnly.GetImport(r.ctx, preview.ID, 0))(t).Status)

	// What has become a secret in dev is no longer on its way to prod.
	must(r.Admin.Set(r.ctx, "shop", "dev", "a", events.Edit{Value: "from-dev", Secret: new(true)}, client.AnyVersion))(t)
	require.True(t, must(r.Admin.Changes(r.ctx, preview.ID, false, client.Paging{}))(t).Items[0].New.Masked)
	_, err := r.Admin.Apply(r.ctx, preview.ID)
	require.Equal(t, events.CodeStale, client.Code(err))
	require.Equal(t, 1, r.settle(r.Admin.Retry(r.ctx, cancelled.ID, client.FollowUp{})).Counts.Skipped)
}
