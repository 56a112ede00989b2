package notifier

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/callback"
	"github.com/sluice/sluice/pkg/events"
)

// callOnce makes one attempt at a callback, and returns how many are left.
func (r *rig) callOnce(payload string, answer http.HandlerFunc) (left int64) {
	receiver := httptest.NewServer(answer)
	defer receiver.Close()
	r.Callbacks = callback.Config{AllowedPrefixes: []string{receiver.URL}, Secret: "whsec_" + strings.Repeat("A", 44)}
	r.exec("INSERT INTO callbacks (ref, url, payload, due_at) VALUES ('a', ?, ?, 0)", receiver.URL, payload)
	_, err := r.PostCallbacks(r.t.Context())
	require.NoError(r.t, err)
	r.calls.Wait()
	return r.number("SELECT COUNT(*) FROM callbacks")
}

func (r *rig) smallEvent() string { return r.event(events.TopicImportCompleted, "a", events.Import{}) }

func TestGoneEndsACallback(t *testing.T) {
	r := newRig(t)
	require.Zero(t, r.callOnce(r.smallEvent(), func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) }))
}

func TestRetryAfterPutsACallbackOff(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"600": 10 * time.Minute, time.Now().Add(2 * time.Hour).UTC().Format(http.TimeFormat): 2 * time.Hour,
		"99999999999999999999999": 24 * time.Hour, "-5": time.Second, "soon": time.Second, "0": time.Second,
	} {
		t.Run(header, func(t *testing.T) {
			r := newRig(t)
			require.EqualValues(t, 1, r.callOnce(r.smallEvent(), func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", header)
				w.WriteHeader(http.StatusTooManyRequests)
			}))
			require.WithinDuration(t, time.Now().Add(want), time.UnixMilli(r.number("SELECT due_at FROM callbacks")), 2*time.Minute)
		})
	}
}

func TestACallbackThatIsNoEventIsAbandoned(t *testing.T) {
	require.Zero(t, newRig(t).callOnce("{", nil))
}

type panickingTransport struct{}

func (panickingTransport) RoundTrip(*http.Request) (*http.Response, error) { panic("a bug") }

func TestAPanicFailsOneAttemptAtACallback(t *testing.T) {
	r := newRig(t)
	r.http.Transport = panickingTransport{}
	require.EqualValues(t, 1, r.callOnce(r.smallEvent(), nil))
	r.exec("UPDATE callbacks SET due_at = 0, attempts = ?", maxCallbackAttempts)
	_, err := r.PostCallbacks(t.Context())
	require.NoError(t, err)
	r.calls.Wait()
	require.Zero(t, r.number("SELECT COUNT(*) FROM callbacks"))
}
