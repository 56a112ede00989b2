//go:build browser

package browser

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// Nobody's work is lost, overwritten or done twice, and no screen is a dead end.

func TestADraftDoesNotOverwriteWhatAColleagueDidMeanwhile(t *testing.T) {
	t.Parallel()
	n := site(t)
	p := signIn(t, n, admin)
	p.expectRefusal(http.StatusPreconditionFailed)
	p.open("#/configs/billing/prod")
	p.clickIn("pool.size", "Edit")
	p.fill("value", "60")
	p.press(kb.Escape)
	set(t, n, "pool.size", "48")
	p.open("#/configs/billing/prod")
	p.sees("48")
	p.clickIn("pool.size", "Edit")
	p.holds("value", "60")
	p.click("Publish")
	p.sees("Not saved", "admin set it on", "30 48 60")
	assert.Equal(t, "48", stored(t, n, "billing", "prod")["pool.size"])

	_, err := n.Admin.Set(t.Context(), "billing", "prod", "pool.size", events.Edit{Value: "48", Description: new("Per pod")}, client.AnyVersion)
	require.NoError(t, err)
	p.click("Go back")
	p.clickIn("pool.size", "Edit")
	p.fill("value", "61")
	p.click("Publish")
	p.sees("admin changed its description or flags on")
}

func TestADraftStaysWithItsOwnPromotionOrReplacement(t *testing.T) {
	t.Parallel()
	p := signIn(t, site(t), admin)
	p.open("#/configs/billing/staging/compare?with=prod")
	p.click("Promote staging to prod")
	p.fill("to", "qa")
	p.press(kb.Escape)
	p.open("#/configs/billing/staging/compare?with=prod&keys=pool.size")
	p.click("Promote 1 key to prod")
	p.holds("to", "prod")

	for _, search := range []string{"db", "pool", "db"} {
		p.open("#/search?q=" + search)
		p.click("Replace…")
		p.holds("old", search)
		typed := eval[string](p, `document.querySelector("[name=new]").value`)
		assert.Contains(t, []string{"", search + "-2"}, typed)
		p.fill("new", search+"-2")
		p.press(kb.Escape)
	}
}

func TestAPromotionAsksBeforeItClearsADescriptionAndNamesWhatItSkips(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.Import("app,env,key,value,description,secret\nshop,dev,a,2,,\nshop,dev,b,2,,\nshop,dev,c,2,,\n"+
		"shop,prod,a,1,Needed,\nshop,prod,b,1,,true\nshop,prod,c,2,,\n", events.ImportOptions{})
	p := signIn(t, n, admin)
	p.open("#/configs/shop/dev/compare?with=prod&keys=a%0Ab%0Ac")
	p.sees("Promote 3 keys to prod", "Secrets are not promoted")
	p.look("ticked")
	p.click("Untick c")
	p.click("Promote 2 keys to prod")
	p.click("Preview changes")
	p.sees("because they are or would be secrets in the target: b")
	p.click("Apply 1 change")
	p.sees("Stored descriptions will be cleared.")
}

func TestAnEditWhoseAnswerIsLostIsMadeOnce(t *testing.T) {
	t.Parallel()
	n := start(t, withProtectedProd)
	net := overNetwork(t, n)
	p := signIn(t, n, "author")
	p.expectRefusal(http.StatusGatewayTimeout)
	for _, try := range [][3]string{{"dev", "Publish", "size is published"}, {"prod", "Propose", "1 change is waiting for approval"}} {
		p.open("#/configs/shop/" + try[0])
		p.click("Add a key")
		p.fill("key", "size")
		p.fill("value", "1")
		net.loseAnswer("PUT /size")
		p.click(try[1])
		p.sees("may or may not have happened")
		p.click(try[1])
		p.sees(try[2])
	}
	page, err := n.Admin.Imports(t.Context(), client.ImportQuery{})
	require.NoError(t, err)
	assert.Len(t, page.Items, 2)
}

func TestARejectedAuthorIsToldAndGetsTheirEditBack(t *testing.T) {
	t.Parallel()
	n := start(t, withProtectedProd)
	author, lead := signIn(t, n, "author"), signIn(t, n, "lead")
	author.propose("10")
	author.sees("You had a hand in it, so someone else must approve it.")
	lead.open("#/approvals")
	lead.click("release.csv")
	lead.click("Approve")
	lead.click("Approve")
	lead.sees("1 change is published")

	author.open("#/configs/shop/prod")
	author.click("Edit")
	author.fill("value", "400")
	author.fill("reason", "Sale")
	author.click("Propose")
	author.sees("waiting for approval")
	author.open("#/configs/shop/prod")
	author.sees("pool.size 10 Awaiting approval")
	lead.open("#/configs/shop/prod")
	lead.clickIn("pool.size", "Awaiting approval")
	lead.click("Reject")
	lead.fill("reason", " \u3000")
	lead.click("Reject")
	lead.until(`document.querySelector("[name=reason]").validationMessage.includes("Spaces alone")`)
	lead.fill("reason", "Did you mean 40?")
	lead.click("Reject")
	lead.sees("Rejected")

	const told = "Your proposal was rejected: Edit of pool.size in shop/prod"
	author.sees(told)
	later := signIn(t, n, "author")
	later.sees(told)
	later.click("Open")
	later.sees("Did you mean 40?")
	assert.NotContains(t, later.text("main"), "retry")
	later.look("rejected")
	later.click("Correct it")
	later.holds("value", "400")
	later.holds("reason", "Sale")
	later.fill("value", "40")
	later.click("Propose")
	later.sees("1 change is waiting for approval", "pool.size 10 40")
}

func TestAPreviewsOptionsAreChangedAndTheKeysThatItLacksDeleted(t *testing.T) {
	t.Parallel()
	n := start(t)
	importFile(t, n, "shop", "a.yml", "a: 1\nold: 1\n")
	p := signIn(t, n, admin)
	p.attach("a.yml", []byte("a: 2\n"))
	p.click("More options")
	p.fill("app", "shop")
	p.fill("env", "prdo")
	p.click("Preview changes")
	p.sees("shop/prdo new")
	p.click("Change the file or options")
	p.fill("env", "prod")
	p.click("Preview changes")
	p.sees("shop/prod old")
	p.look("lacking")
	p.click("Delete the keys that it lacks…")
	p.holds("prune", "true")
	p.click("Preview changes")
	p.click("Apply 2 changes")
	p.click("Publish")
	p.sees("2 changes are published")
	assert.Equal(t, map[string]string{"a": "2"}, stored(t, n, "shop", "prod"))
	page, err := n.Admin.Imports(t.Context(), client.ImportQuery{Status: events.Previewed})
	require.NoError(t, err)
	assert.Empty(t, page.Items)
}
