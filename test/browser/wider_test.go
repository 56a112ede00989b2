//go:build browser

package browser

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

// The screens that reach beyond one namespace's own keys.

func TestLayersShowWhereEachValueComesFrom(t *testing.T) {
	t.Parallel()
	n := site(t)
	n.Import("app,env,key,value\napplication,base,pool.size,10\napplication,prod,region,cn-north\n", events.ImportOptions{})
	p := signIn(t, n, admin)
	p.open("#/configs/billing/prod")
	p.click("With its layers")
	p.sees("application/base r1 application/prod r1 billing/prod r1", "pool.size 30 10 Overridden, in application/base billing/prod",
		"region cn-north application/prod", "db.password ••••••")
}

func TestAPreviewAndAnEditSayWhatApplicationsWillReceive(t *testing.T) {
	t.Parallel()
	n := site(t)
	n.Import("app,env,key,value\napplication,base,pool.size,10\n", events.ImportOptions{})
	preview := n.Import("app,env,key,value\napplication,base,pool.size,11\n", events.ImportOptions{DryRun: true})
	p := signIn(t, n, admin)
	p.open("#/imports/" + preview.ID)
	p.sees("What applications will receive", "The change to pool.size in application/base is hidden by a higher layer: billing/")

	request(t, n.URL, "GET /resolved/billing/prod", "")
	refused := nodetest.Settle(t, n.Admin)(n.Admin.Retire(t.Context(), events.Retirement{App: "billing", Env: "prod"}))
	p.open("#/imports/" + refused.ID)
	p.sees("billing/prod would be retired while followed")
	p.click("Preview going ahead anyway")
	p.sees("This is forced, although", `it comes from a lower layer: application/base, where it is "10"`)
	p.look("effects")

	p.open("#/configs/billing/prod")
	p.clickIn("pool.size", "Delete")
	p.click("Delete")
	p.sees("pool.size is deleted.", `Without pool.size in billing/prod, it comes from a lower layer: application/base, where it is "10"`)
}

func TestAnImportShowsWhoHasPickedItUp(t *testing.T) {
	t.Parallel()
	n := site(t)
	follow(t, n, "pod-1", 1)
	follow(t, n, "pod-2", 1)
	imp := n.Import("app,env,key,value\nbilling,prod,pool.size,31\n", events.ImportOptions{})
	follow(t, n, "pod-1", 2)
	awaitInstances(t, n, 2)
	p := signIn(t, n, admin)
	p.open("#/configs/billing/prod/instances")
	p.sees("Up to date r2", "Behind r1")
	p.open("#/imports/" + imp.ID)
	p.sees("Picked up by 1 of 2 instances")
	follow(t, n, "pod-2", 2)
	p.sees("Picked up by 2 of 2 instances")
}

func awaitInstances(t *testing.T, n *nodetest.Node, count int) {
	wait.Until(t, "the instances are listed", func() bool {
		_, answer := request(t, n.URL, "GET /instances?app=billing&env=prod", "")
		return strings.Count(answer, `"name"`) == count
	})
}

func TestATextIsFoundAndReplacedAndEverythingPutBack(t *testing.T) {
	t.Parallel()
	n := start(t)
	first := n.Import("app,env,key,value\na,prod,url,db-1:3306\nb,prod,dsn,u@db-1\nb,dev,dsn,u@db-1\n", events.ImportOptions{})
	p := signIn(t, n, admin)
	p.click("Configuration")
	p.click("Search and replace")
	p.fill("search", "db-1")
	p.sees("a/prod url db-1:3306", "b/dev")
	p.fill("env", "prod")
	p.stopsSeeing("b/dev")
	p.click("Replace…")
	p.fill("new", "db-2")
	p.click("Preview changes")
	p.click("Apply 2 changes")
	p.sees("2 changes are published")
	assert.Equal(t, []string{"u@db-2", "u@db-1"}, []string{stored(t, n, "b", "prod")["dsn"], stored(t, n, "b", "dev")["dsn"]})

	p.open("#/restore")
	p.click("An hour ago")
	p.fill("app", "a")
	p.click("Preview changes")
	p.sees("1 change is ready", "Deleted url")
	p.click("Discard")
	p.click("Change the request")
	p.holds("app", "a")

	p.open("#/restore?to=" + first.FinishedAt.UTC().Format(time.RFC3339Nano))
	p.click("Preview changes")
	p.click("Apply 2 changes")
	p.sees("2 changes are published")
	assert.Equal(t, "db-1:3306", stored(t, n, "a", "prod")["url"])

	p.open("#/configs/a/prod?revision=2")
	p.click("Restore this revision…")
	p.click("Preview changes")
	p.sees("Back to revision 2", "url db-1:3306 db-2:3306")
}

func TestARetirementAndItsAuditRecord(t *testing.T) {
	t.Parallel()
	n := site(t)
	keys := len(stored(t, n, "checkout", "staging"))
	p := signIn(t, n, admin)
	p.open("#/configs/checkout/staging")
	p.click("Retire…")
	p.fill("reason", "Unused")
	p.click("Preview changes")
	p.click(fmt.Sprintf("Apply %d changes", keys))
	p.click("Publish")
	p.sees("changes are published")
	p.click("Configuration")
	p.sees("checkout prod r1")
	assert.Equal(t, 2, strings.Count(p.text("table"), "staging"), "billing and search keep theirs")

	p.click("Audit")
	p.sees("billing/prod")
	p.fill("env", "staging")
	p.choose("action", "change")
	p.stopsSeeing("billing/prod")
	p.clickIn("checkout/staging r2", "See the change")
	p.sees("Retirement of checkout", "Unused")
}
