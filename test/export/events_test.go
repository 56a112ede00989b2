package export

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/callback"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(wait.Patience):
		t.Fatal("nothing came")
	}
	return value
}

func TestEvents(t *testing.T) {
	const secret, trace = "whsec_c2x1aWNlLXRlc3RzLXNpZ24td2l0aC10aGlz", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	onEachEngine(t, func(t *testing.T, e engine) {
		called := make(chan answer, 10)
		hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			called <- answer{header: r.Header, body: body}
		}))
		defer hook.Close()
		r := start(t, e, newSource(t, e), func(s *settings.Settings) {
			s.Callbacks = callback.Config{AllowedPrefixes: []string{hook.URL}, Secret: secret}
		})
		if r.Kafka != nil {
			require.NoError(t, r.Kafka.EnsureTopics(t.Context()))
		}
		subscriber := r.Bus.Subscriber("test")
		defer subscriber.Close()
		completions, err := subscriber.Subscribe(t.Context(), bus.ExportCompleted)
		require.NoError(t, err)
		ask := func(source, id, topic string, data any) {
			event, err := events.New(topic, source, id, time.Now(), data)
			require.NoError(t, err)
			event.TraceParent = trace
			payload, err := json.Marshal(event)
			require.NoError(t, err)
			m := message.NewMessage(id, payload)
			m.Metadata.Set(bus.KeyHeader, "one partition")
			require.NoError(t, r.Bus.Publish(bus.ExportRequested, m))
		}
		withHook := orders
		withHook.CallbackURL = hook.URL + "/done"
		recorded := func() int {
			all, err := r.Admin.Tasks(t.Context(), client.Paging{})
			require.NoError(t, err)
			return len(all.Items)
		}
		// The in-memory bus drops what is sent before the exporter has subscribed.
		wait.Until(t, "the exporter listens", func() bool {
			ask("stranger", "unknown", events.TopicExportRequested, withHook)
			return r.Kafka != nil || recorded() > 0
		})
		ask("bi", "good", events.TopicExportRequested, withHook)
		ask("bi", "good", events.TopicExportRequested, orders)
		ask("bi", "invalid", events.TopicExportRequested, map[string]any{"reportCode": "ORDERS", "format": "doc", "fields": []string{"x"}})
		ask("bi", "forbidden", events.TopicExportRequested, events.ExportRequest{ReportCode: "IMPORTS", Format: "csv"})
		ask("bi", "mistyped", events.TopicImportRequested, orders)

		tasks, payloads := map[string]events.Task{}, map[string]string{}
		for len(tasks) < 5 {
			m := receive(t, completions)
			m.Ack()
			event, err := events.Decode(m.Metadata, m.Payload)
			require.NoError(t, err)
			var task events.Task
			require.NoError(t, json.Unmarshal(event.Data, &task))
			assert.Equal(t, []string{"sluice.export-completed.v1", trace, task.TaskID, ""}, []string{event.Type, event.TraceParent, event.ID, task.DownloadURL})
			tasks[task.Request.ID], payloads[task.Request.ID] = task, string(m.Payload)
		}
		for id, reason := range map[string]string{"invalid": `(?s)format: .*fields\[0\]: `, "forbidden": "no read grant", "mistyped": "type: must be", "unknown": "maps to no principal"} {
			assert.Equal(t, events.Failed, tasks[id].Status)
			assert.Regexp(t, reason, tasks[id].ErrorMessage)
		}
		east := r.As("east")
		assert.Len(t, parse(t, download(t, east, settle(t, east, tasks["good"].TaskID, events.Success))), orderRows/5, "the sender's scope applies")
		assert.Equal(t, 5, recorded(), "a repeated event makes no task")

		call := receive(t, called)
		verifier, err := webhooks.NewWebhook(secret)
		require.NoError(t, err)
		assert.NoError(t, verifier.Verify(call.body, call.header))
		assert.Equal(t, payloads["good"], string(call.body))

		r.post("", `{"reportCode": "ORDERS", "format": "csv", "callbackUrl": "`+hook.URL+`"}`, "traceparent", trace)
		m := receive(t, completions)
		m.Ack()
		assert.Equal(t, []string{trace, trace}, []string{m.Metadata["traceparent"], receive(t, called).header.Get("traceparent")})

		audited := func(action string) []events.AuditRecord {
			page, err := r.Admin.Audit(t.Context(), client.AuditQuery{Action: action})
			require.NoError(t, err)
			return page.Items
		}
		wait.Until(t, "the known sender's three refusals are recorded", func() bool { return len(audited("refusal")) == 3 })
		require.Len(t, audited("export"), 2)
		for _, record := range audited("") {
			assert.NotContains(t, record.Detail, hook.URL)
		}
	})
}
