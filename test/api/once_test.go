package api

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func TestAnEditThatIsSentAgainIsMadeOnce(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Protect = policy.Protection{{App: "billing", Env: "*"}} })
	send := func(route, body, key string) (int, string) {
		return r.raw(nodetest.AdminToken, route, body, "Idempotency-Key", key, "If-Match", `"0"`)
	}
	for app, want := range map[string]int{"shop": http.StatusOK, "billing": http.StatusAccepted} {
		route := "PUT /configs/" + app + "/prod/items/a"
		var repeats sync.WaitGroup
		for range 4 {
			repeats.Go(func() {
				status, answer := send(route, `{"value":"1"}`, app)
				assert.Equal(t, want, status, answer)
			})
		}
		repeats.Wait()
		assert.Len(t, must(r.Admin.Imports(r.ctx, client.ImportQuery{App: app}))(t).Items, 1)
		_, answer := send(route, `{"value":"2"}`, app)
		assert.Contains(t, answer, "used for another request")
	}
}
