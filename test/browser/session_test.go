//go:build browser

package browser

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

func TestSigningInAndOut(t *testing.T) {
	t.Parallel()
	p := launch(t, start(t))
	p.expectRefusal(http.StatusUnauthorized)
	p.open("#/configs")
	p.until(`document.activeElement.name === "token"`)
	for _, wrong := range []string{"wrong", "令牌"} {
		p.fill("token", wrong)
		p.press(kb.Enter)
		p.until(`!target.isConnected`)
		p.sees("The server does not accept this token")
	}
	p.fill("token", admin)
	p.press(kb.Enter)
	p.sees("No configuration yet")

	second := p.newTab()
	second.open("#/imports")
	second.sees("No changes yet")
	second.click("Sign out")
	for _, tab := range []*page{second, p} {
		tab.sees("Use the token from your administrator")
		assert.Zero(t, eval[int](tab, "sessionStorage.length + localStorage.length"))
	}

	p.open("#token=" + admin)
	p.sees("Import a spreadsheet")
	assert.Equal(t, p.url+"/#/import", eval[string](p, "location.href"))
}

func TestOnlyWhatIsGrantedIsShown(t *testing.T) {
	t.Parallel()
	p := signIn(t, site(t), reader)
	p.click("Configuration")
	p.sees("billing")
	assert.NotContains(t, p.text("main"), "checkout")

	p.open("#/configs/billing/prod")
	p.sees("db.password")
	assert.NotRegexp(t, "Edit|Delete|Reveal|Add a key", p.text("main"))
	p.click("Compare envs")
	p.sees("pool.size 5 30")
	assert.NotContains(t, p.text("main"), "Promote")
	p.click("Swap sides")
	p.click("Promote prod to staging")
	p.sees("Check the direction")
	p.open("#/configs/billing/staging")
	p.sees("Add a key", "Edit")

	p.expectRefusal(http.StatusForbidden)
	p.open("#/configs/checkout/prod")
	p.sees("reader has no read grant on checkout/prod", "Try again")
	p.open("#/nowhere")
	p.sees("There is no such page")
}

// tabTo presses Tab until the focus is on a control with these words.
func (p *page) tabTo(words string) {
	p.t.Helper()
	p.idle()
	for range 60 {
		if p.press(kb.Tab); eval[string](p, "document.activeElement.innerText") == words {
			return
		}
	}
	p.t.Fatalf("Tab does not reach %q", words)
}

func TestAnEditAndItsRollbackNeedNoMouse(t *testing.T) {
	t.Parallel()
	n := site(t)
	p := signIn(t, n, admin)
	enter := func(words, next string) {
		t.Helper()
		p.tabTo(words)
		p.press(kb.Enter)
		p.sees(next)
	}
	enter("Configuration", "Compare envs")
	enter("staging\nr1", "log.level")
	enter("Edit", "Edit db.url")
	p.press(kb.Escape)
	p.stopsSeeing("Edit db.url")
	p.press(kb.Enter) // the focus is back on Edit
	p.sees("Edit db.url")
	p.press("x")
	enter("Publish", "db.url is published")
	p.idle()
	assert.Equal(t, "Edit", eval[string](p, "document.activeElement.innerText"), "the focus survives the list's refresh")
	assert.Contains(t, stored(t, n, "billing", "staging")["db.url"], "x")

	enter("Changes", "Edit of db.url in billing/staging")
	enter("Edit of db.url in billing/staging", "1 change is published")
	enter("Preview a rollback", "ready to apply")
	enter("Roll back 1 change", "Publish 1 change?")
	enter("Roll back", "1 change is published")
	assert.NotContains(t, stored(t, n, "billing", "staging")["db.url"], "x")
}
