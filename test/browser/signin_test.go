//go:build browser

package browser

import (
	"bufio"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
)

// enterPassword fills in the provider's form. Each user's password is their name.
func (p *page) enterPassword(user string) {
	p.t.Helper()
	p.fill("username", user)
	p.fill("password", user)
	p.press(kb.Enter)
}

// The realm's tokens are so short-lived that each request renews its token, and a refresh token is good only once.
func TestPeopleSignInWithKeycloak(t *testing.T) {
	address := fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	issuer, stopProvider := startKeycloak(t, "http://"+address)
	n := nodetest.Start(t, func(s *settings.Settings) {
		s.Listen, s.Protect, s.OIDC = address, policy.Protection{{App: "*", Env: "prod"}}, []auth.Issuer{{URL: issuer, ClientID: "sluice"}}
		for group, action := range map[string]auth.Action{"dev": auth.Write, "leads": auth.Approve} {
			s.Principals = append(s.Principals, auth.Principal{
				Name: group, Claims: []auth.Selector{{Issuer: issuer, Claims: map[string]auth.Patterns{"groups": {group}}}},
				Grants: []auth.Grant{{App: "*", Env: "*", Allow: []auth.Action{action}}},
			})
		}
	})

	p := launch(t, n)
	p.open("#/imports")
	p.look("sign-in-company")
	p.click("Continue with your company account")
	p.enterPassword("author")
	p.sees("author@example.com", "No changes yet")
	require.Equal(t, n.URL+"/#/imports", eval[string](p, "location.href"))
	p.preview("one.csv", "app,env,key,value\nshop,prod,a,1\n")
	p.click("Propose 1 change")
	p.click("Propose")
	p.sees("1 change is waiting for approval")
	id := strings.TrimPrefix(eval[string](p, "location.hash"), "#/imports/")

	home := t.TempDir()
	c := cluster.Embedded(t, "SLUICE_SERVER="+n.URL, "SLUICE_TOKEN=", "HOME="+home, "XDG_CONFIG_HOME="+home)
	login := c.Command("login", "--no-browser")
	printed, err := login.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, login.Start())
	t.Cleanup(func() { _ = login.Process.Kill() })
	lines := bufio.NewScanner(printed)
	for !strings.Contains(lines.Text(), issuer) {
		require.True(t, lines.Scan(), "login printed no address")
	}
	require.Contains(t, lines.Text(), url.QueryEscape("http://127.0.0.1:8250/callback"), "some providers take only a port that is registered")
	lead := launch(t, n)
	lead.do(chromedp.Navigate(strings.TrimSpace(lines.Text())))
	lead.enterPassword("lead")
	lead.sees("go back to the terminal")
	require.NoError(t, login.Wait())
	kept, _ := filepath.Glob(filepath.Join(home, "sluice", "*.json"))
	require.Len(t, kept, 1)
	info, err := os.Stat(kept[0])
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())

	stdout, stderr, status := c.Run("approve", id)
	require.Zero(t, status, stderr)
	require.Contains(t, stdout, "Author: author@example.com\nApproved by lead@example.com")
	_, _, status = c.Run("logout")
	require.Zero(t, status)
	_, stderr, _ = c.Run("get")
	require.Contains(t, stderr, "sluice login")

	visitor := launch(t, n)
	visitor.expectRefusal(http.StatusForbidden)
	visitor.open("")
	visitor.click("Continue with your company account")
	visitor.enterPassword("visitor")
	visitor.sees("visitor@example.com has signed in, but no principal's claims select them")

	p.do(chromedp.Navigate("about:blank")) // or it may try to renew its token
	stopProvider()
	visitor.fill("token", admin)
	visitor.press(kb.Enter)
	visitor.sees("Sign out")
}

func TestALinkCannotSignSomeoneIn(t *testing.T) {
	t.Parallel()
	p := launch(t, nodetest.Start(t))
	p.open("?state=guess&code=theirs")
	p.sees("This sign-in was not started in this tab")
	require.Empty(t, eval[string](p, "location.search"))
}
