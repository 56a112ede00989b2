//go:build browser

package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
)

// Words that could mislead.

func TestCountsSayWhetherTheyHaveHappened(t *testing.T) {
	t.Parallel()
	n := site(t)
	const rows = "app,env,key,value,action\nbilling,prod,new.key,1,\n"
	n.Import(rows+"billing,prod,tax.rate,,delete\n", events.ImportOptions{DryRun: true})
	skipping := n.Import(rows+"billing,prod,pool.size,9,\n", events.ImportOptions{OnExisting: events.OnExistingSkip})
	p := signIn(t, n, admin)
	p.open("#/imports")
	p.sees("Preview ready 1 to add 1 to delete", "Published 1 added 1 skipped")
	p.open("#/imports/" + skipping.ID)
	p.sees("1 row was skipped")
	assert.NotContains(t, p.text("main"), "Every row went through")
}

func TestANewNamespaceAmongManyIsPointedOut(t *testing.T) {
	t.Parallel()
	n := start(t)
	var rows strings.Builder
	for i := range 134 {
		fmt.Fprintf(&rows, "app%03d,prod,a,1\n", i)
	}
	n.Import("app,env,key,value\n"+rows.String(), events.ImportOptions{})
	p := signIn(t, n, admin)
	p.preview("many.csv", "app,env,key,value\n"+rows.String()+"app133,prdo,a,1\n")
	p.sees("135 namespaces, 1 new app133/prdo new", "and 34 more")
	p.click("Apply 1 change")
	p.sees("1 change is published", "135 namespaces, 1 new app133/prdo new app000/prod", "and 34 more")
}

func TestCompareSaysWhenAGrantMayBeMissing(t *testing.T) {
	t.Parallel()
	n := start(t, func(s *settings.Settings) {
		grant := auth.Grant{App: "shop", Env: "prod", Allow: []auth.Action{auth.Read}}
		s.Principals = []auth.Principal{{Name: "reader", Tokens: []string{auth.Hash(reader)}, Grants: []auth.Grant{grant}}}
	})
	n.Import("app,env,key,value\nshop,prod,a,1\nshop,dev,a,2\n", events.ImportOptions{})
	p := signIn(t, n, reader)
	p.open("#/configs/shop/prod/compare")
	p.sees("You may read no other env of shop")
}

func TestADeletedKeysHistoryIsFoundFromSearchAndFromItsImport(t *testing.T) {
	t.Parallel()
	n := site(t)
	deleting := n.Import("app,env,key,value,action\nbilling,prod,tax.rate,,delete\n", events.ImportOptions{})
	p := signIn(t, n, admin)
	p.open("#/imports/" + deleting.ID)
	p.click("tax.rate")
	p.sees("History of tax.rate", "r2 Deleted")

	p.open("#/configs/billing/prod?q=tax")
	p.click("Look among deleted keys")
	p.sees("billing/prod tax.rate")
	p.click("History")
	p.sees("History of tax.rate", "0.06")
}

func TestAClearedDescriptionIsWarnedOfAndErrorsCanBeSearched(t *testing.T) {
	t.Parallel()
	p := signIn(t, site(t), admin)
	var bad strings.Builder
	for i := range 60 {
		fmt.Fprintf(&bad, "billing,,key.%02d,1,\n", i)
	}
	p.preview("blank.csv", "app,env,key,value,description\nbilling,prod,pool.size,31,\n"+bad.String())
	p.sees("Rows with an empty description clear the stored one (1, the first being billing/prod pool.size)", "No description", "key.24")
	p.fill("errors", "key.57")
	p.sees("key.57")
	assert.NotContains(t, p.text("#errors"), "key.24")
	p.click("Apply only the valid rows")
	p.sees("Stored descriptions will be cleared")
}
