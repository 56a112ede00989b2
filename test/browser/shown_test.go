//go:build browser

package browser

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/pkg/events"
)

// What is saved must be what was shown.

func TestAfterAConflictTheFormIsWhatIsSaved(t *testing.T) {
	t.Parallel()
	n := site(t)
	p := signIn(t, n, admin)
	p.expectRefusal(http.StatusPreconditionFailed)
	meanwhile := func(row string) {
		n.Import("app,env,key,value,secret,action\nbilling,prod,"+row+"\n", events.ImportOptions{})
	}
	edit := func(key, field, text string) {
		p.open("#/configs/billing/prod")
		p.clickIn(key, "Edit")
		p.fill(field, text)
	}
	n.Import("app,env,key,value,description,secret\nbilling,prod,licence,one,Renewed yearly,yes\n", events.ImportOptions{})
	for theirs, proceed := range map[string]string{"licence,,,delete": "Add it again", "licence,open,no,": "Overwrite their change"} {
		edit("licence", "value", "typed "+proceed)
		meanwhile(theirs)
		p.click("Publish")
		p.sees("Not saved")
		p.holds("secret", "true")
		p.click(proceed)
		p.stopsSeeing("Edit licence")
		saved := item(t, n, "licence")
		assert.Equal(t, []any{"typed " + proceed, "Renewed yearly", true}, []any{*saved.Value, saved.Description, saved.Secret})
	}

	edit("licence", "description", "Gone")
	meanwhile("licence,,,delete")
	p.click("Publish")
	p.click("Add it again")
	p.sees("The stored secret is gone")
	p.click("Go back")

	edit("pool.size", "description", "Per pod")
	set(t, n, "pool.size", "77")
	p.click("Publish")
	p.holds("value", "77")
	p.click("Publish both changes")
	p.sees("Per pod 77")
}

func TestAVersionFromBeforeAKeyWasSecretIsRestoredAsASecret(t *testing.T) {
	t.Parallel()
	n := site(t)
	n.Import("app,env,key,value,secret\nbilling,prod,tax.rate,0.09,yes\n", events.ImportOptions{})
	p := signIn(t, n, admin)
	p.open("#/configs/billing/prod/history?key=tax.rate")
	p.click("Reveal secrets")
	p.clickIn("r1", "Restore")
	p.holds("secret", "true")
	p.click("Secret")
	p.sees("This makes a secret public")
	p.click("Secret")
	p.stopsSeeing("This makes a secret public")
	p.click("Publish")
	p.sees("r3 Current")
	saved := item(t, n, "tax.rate")
	assert.Equal(t, []any{"0.06", true}, []any{*saved.Value, saved.Secret})
}

func TestAStalePromotionOfChosenKeysIsMadeAgainAsItWas(t *testing.T) {
	t.Parallel()
	n := site(t)
	before := stored(t, n, "billing", "prod")
	p := signIn(t, n, admin)
	p.open("#/configs/billing/prod")
	p.click("Compare envs")
	p.sees("Promote staging to prod")
	p.click("pool.size")
	p.click("Promote 1 key to prod")
	p.click("Preview changes")
	p.sees("1 change is ready", "From billing/staging")

	// Another tab knows nothing of the form.
	link := eval[string](p, "location.hash")
	p = p.newTab()
	p.open(link)
	set(t, n, "pool.size", "31")
	p.expectRefusal(http.StatusConflict)
	p.click("Apply 1 change")
	p.click("Preview again")
	p.sees("Promote billing/staging", "Only the chosen key is copied: pool.size")
	p.holds("to", "prod")
	p.click("Preview changes")
	p.sees("pool.size 31 5")
	p.click("Apply 1 change")
	p.sees("1 change is published")
	before["pool.size"] = "5"
	assert.Equal(t, before, stored(t, n, "billing", "prod"))
}

func TestASearchInAPreviewIsNotTakenForAChoice(t *testing.T) {
	t.Parallel()
	p := signIn(t, start(t), admin)
	p.preview("three.csv", manyRows("shop", 3))
	p.sees("key.000002")
	p.fill("search", "key.000001")
	p.sees("The import is still all of its 3 changes")
	p.click("Apply 3 changes")
	p.sees("Every change is included, not only those that your search lists")
}
