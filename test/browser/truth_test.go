//go:build browser

package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func TestListsThatAreEmptyKeepLooking(t *testing.T) {
	t.Parallel()
	n := site(t, withProtectedApp)
	follow(t, n, "pod-1", 1)
	awaitInstances(t, n, 1)
	p := signIn(t, n, admin)
	p.open("#/configs/billing/prod/instances")
	p.click("Only those behind")
	p.sees("No instance is behind")
	set(t, n, "pool.size", "31")
	p.sees("pod-1", "Behind r1")

	p.open("#/approvals")
	p.sees("Nothing is waiting for approval")
	status, answer := request(t, n.URL, "PUT /configs/ledger/prod/items/a", `{"value":"1"}`)
	require.Equal(t, http.StatusAccepted, status, answer)
	author := n.As(reader)
	nodetest.Settle(t, author)(author.Import(t.Context(), client.Upload{Name: "l.csv", Content: strings.NewReader("app,env,key,value\nledger,prod,b,1\n")}))
	p.sees("Your own", "Waiting for you")
	p.until(`document.querySelector("#bar .count").textContent === "1"`)
}

func TestARollbackKeepsAColleaguesEditAndIsNotCalledWhole(t *testing.T) {
	t.Parallel()
	n := site(t)
	imp := n.Import("app,env,key,value\nbilling,prod,pool.size,31\nbilling,prod,extra,1\n", events.ImportOptions{})
	_, err := n.Admin.Set(t.Context(), "billing", "prod", "pool.size", events.Edit{Value: "31", Description: new("Per pod")}, client.AnyVersion)
	require.NoError(t, err)
	p := signIn(t, n, admin)
	p.open("#/imports/" + imp.ID)
	p.click("Preview a rollback")
	p.sees("1 key was changed later, and stays as it is.", "admin changed its description or flags on", "and not its value")
	assert.NotRegexp(t, `(?i)error|force|fix-it|\dT\d\d:`, p.text("main"))
	p.look("kept")
	p.click("Roll back 1 change")
	p.click("Roll back")
	p.click("The original change")
	p.sees("Partly rolled back", "Some of its values may still be live")

	p.click("Restore to just before this")
	p.holds("app", "billing")
	p.click("Preview changes")
	p.sees("1 change is ready", "pool.size 31")
	p.click("Apply 1 change")
	p.sees("1 change is published")
	assert.Equal(t, "30", stored(t, n, "billing", "prod")["pool.size"])

	stale := n.Import("app,env,key,value,version\nbilling,prod,pool.size,32,2\n", events.ImportOptions{})
	p.open("#/imports/" + stale.ID)
	p.sees(`admin set it to "30" at`)
	assert.NotRegexp(t, `\dT\d\d:`, p.text("main"))
}

func TestTheApproveDialogHidesNoDifference(t *testing.T) {
	t.Parallel()
	n := start(t, withProtectedProd)
	filler := strings.Repeat("same=1;", 200)
	p := signIn(t, n, admin)
	for _, value := range []string{"pool=1;" + filler + "admin=false", "pool=2;" + filler + "admin=true"} {
		author := n.As("author")
		rows := "app,env,key,value\nshop,prod,rules," + value + "\n"
		imp := nodetest.Settle(t, author)(author.Import(t.Context(), client.Upload{Name: "r.csv", Content: strings.NewReader(rows)}))
		p.open("#/imports/" + imp.ID)
		p.click("Approve")
		p.until(`document.querySelector("dialog").innerText.includes(%s)`, value[len(value)-11:])
		if strings.HasSuffix(value, "true") {
			assert.Equal(t, "1\nfalse\n2\ntrue", p.text("dialog mark"))
			p.look("approve-long")
		}
		p.click("Approve")
		p.sees("1 change is published")
	}
}

func TestEveryDifferenceIsFound(t *testing.T) {
	t.Parallel()
	p := signIn(t, start(t), admin)
	// Putting the other side's pieces into each hunk must give that side, with as few edits as the longest common part allows.
	assert.Empty(t, eval[string](p, `import("./console/lib/diff.js").then(({hunks}) => {
		let seed = 1;
		const random = n => (seed = seed * 48271 %% 2147483647) %% n;
		const some = most => Array.from({length: random(most)}, () => "abc"[random(3)]);
		for (let round = 0; round < 2000; round++) {
			const [a, b] = round ? [some(14), some(14)] : [Array(1500).fill("a"), Array(1500).fill("b")];
			const patched = [...a];
			let removed = 0;
			for (const h of hunks(a, b).reverse()) removed += patched.splice(h.from, h.to - h.from, ...b.slice(h.otherFrom, h.otherTo)).length;
			let row = Array(b.length + 1).fill(0);
			for (const x of a) row = b.reduce((next, y, j) => (next.push(x === y ? row[j] + 1 : Math.max(row[j + 1], next[j])), next), [0]);
			if (patched.join() !== b.join() || a.length - removed !== row.at(-1)) return a.join("") + " " + b.join("");
		}
		return "";
	})`))
}

func TestRetiredNamespacesAreListedAndASearchOpensItsKey(t *testing.T) {
	t.Parallel()
	n := site(t)
	settle := nodetest.Settle(t, n.Admin)
	settle(n.Admin.Apply(t.Context(), settle(n.Admin.Retire(t.Context(), events.Retirement{App: "checkout", Env: "staging"})).ID))
	n.Import(strings.ReplaceAll(manyRows("wide", 80), "value ", "url ")+"wide,prod,url,needle\n", events.ImportOptions{})
	p := signIn(t, n, admin)
	p.open("#/configs")
	p.click("Show retired ones too")
	p.sees("staging Retired")
	p.open("#/configs/checkout/staging")
	p.sees("checkout/staging Retired")

	p.open("#/search?q=needle")
	p.click("Open")
	p.sees("wide/prod", "url needle")
	p.click("Show all keys")
	p.sees("key.000000")
}

func TestAReadOnlyTokenIsOfferedNoChange(t *testing.T) {
	t.Parallel()
	n := start(t, func(s *settings.Settings) {
		grants := []auth.Grant{{App: "*", Env: "*", Allow: []auth.Action{auth.Read}}}
		s.Principals = []auth.Principal{{Name: "viewer", Tokens: []string{auth.Hash("viewer")}, Grants: grants}}
	})
	n.Import("app,env,key,value\nshop,prod,a[0],1\nshop,base,b,1\n", events.ImportOptions{})
	imp := n.Import("app,env,key,value\nshop,prod,a[0],2\n", events.ImportOptions{})
	p := signIn(t, n, "viewer")
	for _, screen := range []string{
		"configs", "search?q=a", "imports", "imports/" + imp.ID, "restore", "configs/shop/prod?revision=1", "configs/shop/prod",
		"configs/shop/prod/history?key=a[0]", "configs/shop/prod/layers", "configs/shop/prod/sets",
	} {
		p.open("#/" + screen)
		p.idle()
		assert.NotRegexp(t, `Restore|(?i:replace)|Edit|Override|Change the`, p.text("main :is(a, button, h1)"), screen)
	}
}
