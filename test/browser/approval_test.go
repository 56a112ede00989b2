//go:build browser

package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
)

func withProtectedProd(s *settings.Settings) {
	s.Protect = policy.Protection{{App: "*", Env: "prod"}}
	for _, name := range []string{"author", "lead"} {
		s.Principals = append(s.Principals, auth.Principal{
			Name: name, Tokens: []string{auth.Hash(name)},
			Grants: []auth.Grant{{App: "*", Env: "*", Allow: []auth.Action{auth.Write, auth.Approve}}},
		})
	}
}

// propose takes one value of shop/prod through a preview, and returns the proposal's screen.
func (p *page) propose(value string) string {
	p.t.Helper()
	p.preview("release.csv", "app,env,key,value\nshop,prod,pool.size,"+value+"\n")
	p.sees("Nothing is published yet. Once you propose it, someone else must approve it.")
	p.click("Propose 1 change")
	p.fill("reason", "More traffic <b>today</b>")
	p.click("Propose")
	p.sees("1 change is waiting for approval", "Reason More traffic <b>today</b>")
	return eval[string](p, "location.hash")
}

func TestAProposalIsDecidedInTheConsole(t *testing.T) {
	t.Parallel()
	n := start(t, withProtectedProd)
	author, lead := signIn(t, n, "author"), signIn(t, n, "lead")
	first, second := author.propose("40"), author.propose("50")
	require.NotRegexp(t, `Approve\b|Reject|Emergency`, author.text("main button"))

	author.open("#/approvals")
	author.sees("Your own")
	lead.open("#/approvals")
	lead.sees("More traffic <b>today</b> 1 to add author", "Waiting for you")
	lead.do(chromedp.EmulateViewport(390, 800))
	lead.open(first)
	lead.sees("What will change")
	lead.click("Approve")
	lead.fill("comment", "Checked")
	lead.until(`/pool.size[^]*40/.test(document.querySelector("dialog").innerText)`)
	lead.click("Approve")
	lead.sees("1 change is published", "Approved by lead", "Checked")
	lead.look("approved")

	lead.open(second)
	lead.click("Approve")
	lead.click("Approve")
	lead.sees("needs approving again", "shop/prod pool.size")
	lead.click("中文")
	lead.sees("需要重新审批")
	lead.look("approve-again")
	lead.click("驳回")
	lead.fill("reason", "太大了")
	lead.click("驳回")
	lead.sees("已被 lead 驳回，未发布任何内容：太大了")
	require.Equal(t, "40", stored(t, n, "shop", "prod")["pool.size"])

	author.open("#/configs/shop/prod/history?key=pool.size")
	author.sees("Approved by lead", "More traffic")
	author.look("history-approved")
}

func TestAnAdminsEditIsProposedAndCanBePassedInAnEmergency(t *testing.T) {
	t.Parallel()
	n := start(t, withProtectedProd)
	p := signIn(t, n, admin)
	pass := func() {
		p.click("Emergency…")
		p.fill("emergency", "Checkout is down")
		p.click("Publish")
		p.sees("1 change is published", "Published Emergency", "Passed in an emergency by admin")
	}
	p.propose("40")
	pass()
	p.open("#/configs/shop/prod")
	p.click("Edit")
	p.fill("value", "60")
	p.sees("shop/prod is protected: nothing changes until someone else approves.")
	p.click("Propose")
	p.sees("1 change is waiting for approval")
	require.Equal(t, "40", stored(t, n, "shop", "prod")["pool.size"])
	pass()
	require.Equal(t, "60", stored(t, n, "shop", "prod")["pool.size"])
}
