//go:build browser

package browser

import (
	"strings"
	"testing"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func TestAPreviewShowsAChangeOfOrderOrForm(t *testing.T) {
	t.Parallel()
	n := site(t)
	send := func(text string, preview bool) *events.Import {
		o := events.ImportOptions{App: "gate", Env: "dev", DryRun: preview}
		return nodetest.Settle(t, n.Admin)(n.Admin.Import(t.Context(), client.Upload{Name: "a.yml", Content: strings.NewReader(text), Options: o}))
	}
	send("a: x\nb: x\nport: 80\nhosts: [db1]", false)
	p := signIn(t, n, admin)
	p.open("#/imports/" + send("b: x\na: x\nport: '80'\nhosts: []", true).ID)
	p.sees("Moved", "80 Form: Unquoted 80 Form: Text", "[]")
	p.look("forms")
}
