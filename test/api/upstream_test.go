package api

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func setting(key, value string) string {
	return fmt.Sprintf(`{"items":[{"app":"billing","env":"prod","key":%q,"value":%s}]}`, key, value)
}

func TestEventsOfOneSourceApplyOnceAndInOrder(t *testing.T) {
	r := start(t)
	completions := follow[events.Import](r, bus.ImportCompleted)
	for i := 1; i <= 200; i++ {
		if r.request(erp, fmt.Sprint(i), setting("n", fmt.Sprint(i))); i%5 == 0 {
			r.request(erp, fmt.Sprint(i-3), setting("n", `"a repeat"`))
		}
	}
	r.request(erp, "end", setting("end", "true"))
	completions.await(201)
	require.Equal(t, map[string]string{"n": "200", "end": "true"}, r.values("billing", "prod"))
	require.Len(t, must(r.Admin.Imports(r.ctx, client.ImportQuery{Paging: client.Paging{Limit: 1000}}))(t).Items, 201)
	for _, v := range must(r.Admin.History(r.ctx, "billing", "prod", "n", false, client.Paging{Limit: 1000}))(t).Items {
		require.Equal(t, fmt.Sprint(v.Version, " erp"), *v.Value+" "+v.Operator)
	}
}

func TestASmallEventLeavesWhatAnyImportDoes(t *testing.T) {
	r := start(t)
	completions := follow[events.Import](r, bus.ImportCompleted)
	changes := follow[events.ConfigChanged](r, bus.ConfigChanged)
	r.request(erp, "first", setting("size", "1"))
	r.request(erp, "second", `{"reason":"OPS-7","app":"billing","env":"prod","items":[{"key":"size","value":2},{"key":"db.password","value":"p"}]}`)
	r.request(erp, "same", setting("size", "2"))
	// A completion waits for its import's revisions, so one that has none can overtake it.
	done := map[string]events.Import{}
	for _, completion := range completions.await(3) {
		done[completion.data.Request.ID] = completion.data
	}
	id := done["second"].ID
	stored := must(r.Store.Import(r.ctx, id))(t)
	require.Empty(t, stored.Plan, "it was published at once")

	require.Equal(t, events.Counts{Total: 2, Added: 1, Updated: 1}, done["second"].Counts)
	require.Equal(t, events.Counts{Total: 1, Unchanged: 1}, done["same"].Counts)
	require.Equal(t, done["second"], *must(r.Admin.GetImport(r.ctx, id, 0))(t))
	require.Equal(t, id, changes.await(2)[1].data.ImportID)
	require.Len(t, must(r.Admin.Changes(r.ctx, id, false, client.Paging{}))(t).Items, 2)
	require.True(t, must(r.Admin.Item(r.ctx, "billing", "prod", "db.password", client.Read{}))(t).Secret)
	require.Equal(t, "OPS-7", must(r.Admin.History(r.ctx, "billing", "prod", "size", false, client.Paging{}))(t).Items[0].Reason)
	require.NoError(t, r.Admin.FixIt(r.ctx, id, false, io.Discard))
	require.Equal(t, events.Success, r.settle(r.Admin.Rollback(r.ctx, id, client.FollowUp{})).Status)
	require.Equal(t, map[string]string{"size": "1"}, r.values("billing", "prod"))
}

func TestEveryDecodableRequestIsAnswered(t *testing.T) {
	r := start(t)
	completions := follow[events.Import](r, bus.ImportCompleted)
	require.NoError(t, r.Blobs.WriteAll(r.ctx, "inbox/nightly.csv", []byte(header+"billing,prod,from.file,1\n"), nil))
	require.NoError(t, r.Blobs.WriteAll(r.ctx, "outside.csv", []byte(header+"billing,prod,outside,1\n"), nil))
	const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	r.publish(bus.ImportRequested, erp, "not an event", nil)
	r.publish(bus.ImportRequested, erp, setting("binary", "1.10"), message.Metadata{
		"ce_specversion": "1.0", "ce_id": "binary", "ce_source": erp, "ce_type": events.Type(bus.ImportRequested), "ce_traceparent": trace,
	})
	r.request("urn:example:unknown", "unknown source", setting("x", "1"))
	want := map[string]string{"binary": "SUCCESS", "unknown source": "maps to no principal"}
	for data, answer := range map[string]string{
		setting("id", "9007199254740993123"):    "SUCCESS",
		`{"file":"nightly.csv"}`:                "SUCCESS",
		`{"file":"../outside.csv"}`:             "no such file in the inbox",
		`{"file":"outside.csv"}`:                "no such file in the inbox",
		`{}`:                                    "either items or file",
		`[1]`:                                   "must be a JSON object",
		`{"items":[]}`:                          "one or more objects",
		setting("x", "null"):                    "missing or null",
		setting("x", `{"a":1}`):                 "send JSON values as strings",
		`{"dry_run":true,"file":"nightly.csv"}`: "unknown field",
		`{"callbackUrl":"https://example.invalid/","file":"nightly.csv"}`:                              "is not allowed",
		`{"operator":"admin","items":[{"app":"billing","env":"prod","key":"x","value":"1"}]}`:          "unknown field",
		`{"partial":true,"env":"prod","items":[{"app":"billing","key":"x","value":1},{"app":"shop"}]}`: "may not write",
	} {
		r.request(erp, data, data)
		want[data] = answer
	}
	for _, e := range completions.await(len(want)) {
		id := e.data.Request.ID
		require.Contains(t, e.body, want[id], id)
		require.Equal(t, want[id] == "SUCCESS", e.data.Status == events.Success, id)
		require.Equal(t, id == "binary", e.TraceParent == trace)
	}
	require.Equal(t, map[string]string{"binary": "1.10", "id": "9007199254740993123", "from.file": "1"}, r.values("billing", "prod"))
}

func TestACallbackIsSignedAndRetriedAcrossARestartButNotRedirected(t *testing.T) {
	t.Parallel()
	const secret = "whsec_c2x1aWNlLXRlc3RzLW9ubHktMDEyMzQ1Njc4OQ=="
	var accepting atomic.Bool
	calls := make(chan string, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		assert.Equal(t, "/hooks/a", request.URL.Path)
		assert.NoError(t, must(webhooks.NewWebhook(secret))(t).Verify(body, request.Header))
		assert.NoError(t, validate(schemaOf(t, bus.ImportCompleted), body))
		if !accepting.Load() {
			http.Redirect(w, request, "/elsewhere", http.StatusTemporaryRedirect)
		}
		calls <- request.Header.Get("webhook-id")
	}))
	defer receiver.Close()
	servers, dir := backend(t), t.TempDir()
	allow := func(s *settings.Settings) {
		s.DataDir, s.Callbacks.Secret, s.Callbacks.AllowedPrefixes = dir, secret, []string{receiver.URL + "/hooks"}
	}

	r := startOn(t, servers, allow)
	for _, path := range []string{"/hooksmith", "/hooks/../admin", "/hooks/%2e%2e/admin", "/", "@example.invalid/hooks/"} {
		_, err := r.Admin.Import(r.ctx, upload(header, options{CallbackURL: receiver.URL + path}))
		require.Equal(t, events.CodeInvalid, client.Code(err), path)
	}
	imp := r.Import(header+"shop,prod,a,1\n", options{CallbackURL: receiver.URL + "/hooks/a?key=hunter2"})
	require.NotContains(t, fmt.Sprint(imp), "hunter2")
	wait.Until(t, "the first call", func() bool { return len(calls) > 0 })
	r.Stop()

	refused := len(calls)
	accepting.Store(true)
	startOn(t, servers, allow)
	wait.Until(t, "the call is made again", func() bool { return len(calls) > refused })
	require.Equal(t, imp.ID, <-calls)
	require.Equal(t, imp.ID, <-calls)
}
