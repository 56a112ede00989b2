//go:build browser

package browser

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/pkg/events"
)

// Slow networks, lost answers and interruptions.

func TestALostAnswerToApplyDoesNotLeaveThePageWrong(t *testing.T) {
	t.Parallel()
	n := site(t)
	net := overNetwork(t, n)
	p := signIn(t, n, admin)
	p.expectRefusal(http.StatusGatewayTimeout)
	p.preview("one.csv", "app,env,key,value\nbilling,prod,pool.size,45\n")
	net.loseAnswer("POST /apply")
	p.click("Apply 1 change")
	p.sees("may or may not have happened", "1 change is published")
	p.stopsSeeing("Nothing is published yet")
}

func TestARefusalThatComesAfterItsDialogIsClosedIsShown(t *testing.T) {
	t.Parallel()
	n := site(t)
	net := overNetwork(t, n)
	p := signIn(t, n, admin)
	p.expectRefusal(http.StatusBadRequest)
	p.open("#/configs/billing/prod")
	p.clickIn("pool.size", "Edit")
	p.fill("value", "500")
	release := net.delay("PUT /pool.size")
	p.click("Publish")
	p.press(kb.Escape)
	p.stopsSeeing("Edit pool.size")
	release()
	p.sees("Edit pool.size", "must be at most 200")
	p.holds("value", "500")
}

func TestTypingOutlivesItsForm(t *testing.T) {
	t.Parallel()
	n := site(t)
	net := overNetwork(t, n)
	p := signIn(t, n, admin)
	p.expectRefusal(http.StatusUnauthorized)
	p.open("#/configs/billing/prod")
	p.clickIn("pool.size", "Edit")
	p.fill("value", "41")
	p.press(kb.Escape)
	p.clickIn("pool.size", "Edit")
	p.holds("value", "41")

	net.lapse("PUT /pool.size")
	p.click("Publish")
	p.fill("token", admin)
	p.press(kb.Enter)
	p.clickIn("pool.size", "Edit")
	p.sees("what you typed earlier")
	p.holds("value", "41")
	p.click("Go back")
	p.clickIn("pool.size", "Edit")
	p.holds("value", "30")

	p.open("#/import")
	p.attach("one.csv", []byte(release))
	p.fill("reason", "October")
	p.click("Configuration")
	p.sees("checkout")
	p.back()
	p.holds("reason", "October")
	p.click("中文")
	p.sees("预览变更", "one.csv")
	p.holds("reason", "October")
}

func TestLeavingNeitherDropsAnUploadNorLetsAReplyPullThePersonBack(t *testing.T) {
	t.Parallel()
	n := site(t)
	net := overNetwork(t, n)
	p := signIn(t, n, admin)
	leave := func(route string, ask func(), notice string) {
		t.Helper()
		release := net.delay(route)
		ask()
		p.until(`document.querySelector("[aria-busy]")`)
		p.open("#/audit")
		release()
		p.sees(notice)
		assert.Equal(t, "#/audit", eval[string](p, "location.hash"))
	}
	leave("POST /imports", func() { p.preview("one.csv", "app,env,key,value\nbilling,prod,pool.size,45\n") }, "one.csv: Preview ready")
	p.click("Open")
	leave("POST /apply", func() { p.click("Apply 1 change") }, "one.csv: Published")
	p.open("#/exports/new")
	leave("POST /async", func() { p.click("Start the export") }, "Export of Configuration items: Ready")

	p.open("#/import")
	p.idle()
	assert.True(t, eval[bool](p, `document.getElementById("notices").getBoundingClientRect().top >=
		document.getElementById("page").getBoundingClientRect().bottom`), "notices lie below the page, and not over it")
}

func TestBackReturnsToTheSamePageOfAList(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.Import(manyRows("shop", 120), events.ImportOptions{})
	p := signIn(t, n, admin)
	p.open("#/configs/shop/prod")
	p.click("Next")
	p.clickIn("key.000060", "History")
	p.sees("History of key.000060")
	p.back()
	p.sees("Page 2", "key.000099")
	p.click("Previous")
	p.sees("key.000000")
}
