//go:build browser

package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

func TestAnEditNeverOverwritesUnseen(t *testing.T) {
	t.Parallel()
	n := site(t)
	p := signIn(t, n, admin)
	p.expectRefusal(http.StatusBadRequest)
	p.expectRefusal(http.StatusPreconditionFailed)
	p.open("#/configs/billing/prod")
	p.clickIn("pool.size", "Edit")
	p.fill("value", "500")
	p.click("Publish")
	p.sees("must be at most 200")
	assert.Contains(t, p.text(`[data-field="value"]`), "must be at most 200")

	set(t, n, "pool.size", "77")
	p.fill("value", "60")
	p.click("Publish")
	p.sees("this key changed while you had it open", "admin set it on", "30 77 60")
	p.focus("description")
	p.press(kb.Enter)
	p.click("Publish")
	p.idle()
	assert.Equal(t, "77", stored(t, n, "billing", "prod")["pool.size"], "neither Enter nor the same button passes the warning")
	p.click("Overwrite their change")
	p.sees("pool.size is published")
	assert.Equal(t, "60", stored(t, n, "billing", "prod")["pool.size"])

	p.click("Add a key")
	p.fill("key", "tax.rate")
	p.click("Publish")
	p.sees("this key already exists", "0.06")
	p.click("Go back")

	p.click("Earlier revision")
	p.sees("This is an earlier revision", "per instance 77")
	assert.NotContains(t, p.text("table"), "Edit")
	p.press(kb.Enter) // the focus is still on that button
	p.sees("per instance 30")
	p.clickIn("pool.size", "History")
	p.clickIn("r1", "Restore")
	p.click("Publish")
	p.sees("r4 Current 30")
}

func TestASecretIsFetchedOnlyOnRequestAndSurvivesAnEdit(t *testing.T) {
	t.Parallel()
	const secret = "example-only-change-me"
	n := site(t)
	p := signIn(t, n, admin)
	p.open("#/configs/billing/prod")
	p.clickIn("db.password", "Edit")
	p.fill("description", "Rotated yearly")
	p.click("Publish")
	p.sees("Rotated yearly")
	assert.Equal(t, secret, stored(t, n, "billing", "prod")["db.password"])
	assert.NotContains(t, eval[string](p, "document.body.outerHTML"), secret)
	p.click("Reveal")
	p.sees(secret)
	p.click("Hide")
	p.stopsSeeing(secret)
	p.clickIn("db.password", "History")
	p.click("Reveal secrets")
	p.sees(secret)
}

func TestOddTextStaysExactlyItself(t *testing.T) {
	t.Parallel()
	const markup, key = `<img src=x onerror=console.error(1)>`, "a/b?c=%2F&d#e"
	n := site(t)
	p := signIn(t, n, admin)
	p.preview("<b>.csv", strings.ReplaceAll("app,env,key,value,description,X\nbilling,prod,X,X,X,\n<i>,,X,X,X,\n", "X", markup))
	p.sees("<b>.csv", "Added "+markup+" "+markup+" — "+markup, markup+" <i>/", "ignored: \""+markup)
	assert.Zero(t, eval[int](p, `document.querySelectorAll("main :is(img, b, i)").length`))

	set(t, n, key, " one\r\ntwo\u200b ")
	p.open("#/configs/billing/prod")
	p.sees("·one␍ twoU+200B·")
	p.clickIn(key, "Edit")
	p.click("Hot reload")
	p.click("Publish")
	p.sees(key + " is published")
	assert.Equal(t, " one\r\ntwo\u200b ", stored(t, n, "billing", "prod")[key])
	p.clickIn(key, "History")
	p.sees("History of "+key, "Hot reload: yes")

	p.open("#/configs/billing/prod")
	p.click("Add a key")
	p.fill("key", "..")
	p.fill("value", strings.Repeat("long ", 2000)+"end")
	p.click("Publish")
	p.click("Show all")
	p.sees("long end")
	assert.Contains(t, stored(t, n, "billing", "prod"), "..")
	p.clickIn("long end", "Delete")
	p.click("Delete")
	p.sees(".. is deleted")
	assert.NotContains(t, stored(t, n, "billing", "prod"), "..")
}

func TestCompareAndPromote(t *testing.T) {
	t.Parallel()
	n := site(t)
	p := signIn(t, n, admin)
	p.click("Configuration")
	p.clickIn("checkout", "Compare envs")
	p.sees("payment.timeout 60s 15s Differs", "Only in prod")
	p.fill("search", "timeout")
	p.stopsSeeing("Only in prod")
	p.do(chromedp.Reload())
	p.sees("payment.timeout")
	assert.NotContains(t, p.text("table"), "one-click", "the search is in the URL")

	p.click("Promote staging to prod")
	p.sees("Every key is copied, whatever the list shows")
	p.click("Preview changes")
	p.click("Apply 2 changes")
	p.sees("Promotion to checkout/prod", "2 changes are published")
	assert.Equal(t, "60s", stored(t, n, "checkout", "prod")["payment.timeout"])
}
