package api

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

var shopProd = options{App: "shop", Env: "prod"}

// publishFile imports a config file into shop/prod.
func (r *rig) publishFile(name, content string) *events.Import {
	r.t.Helper()
	imp := r.importFile(r.Admin, name, content, shopProd)
	require.Equal(r.t, events.Success, imp.Status, "%v", imp.Errors)
	return imp
}

func TestAConfigFileReplacesEachListThatItNames(t *testing.T) {
	r := start(t)
	r.publishFile("a.yml", "hosts: [db1, db2, db3]\nallow: [a, b]\nusers: [{name: a, password: x}, {name: b, password: y}]\nother: [kept]")
	before := r.values("shop", "prod")
	second := r.publishFile("a.yml", "hosts: [db1, db3]\nallow: []\nusers: [{name: b, password: y}]")
	assert.Equal(t, map[string]string{
		"hosts[0]": "db1", "hosts[1]": "db3", "allow": "", "users[0].name": "b", "users[0].password": "y", "other[0]": "kept",
	}, r.values("shop", "prod"))

	r.settle(r.Admin.Rollback(r.ctx, second.ID, client.FollowUp{}))
	assert.Equal(t, before, r.values("shop", "prod"))

	r.Import(header+"shop,prod,hosts[0],db9\n", options{})
	assert.Equal(t, "db3", r.values("shop", "prod")["hosts[2]"], "a table's row changes only its own key")
	r.publishFile("a.properties", "hosts=one,two")
	assert.NotContains(t, r.values("shop", "prod"), "hosts[0]")
}

func TestAListChangesWholeOrNotAtAll(t *testing.T) {
	r := start(t)
	r.publishFile("a.yml", "hosts: [a, b, c]")
	before := r.values("shop", "prod")
	for name, c := range map[string]struct {
		file string
		o    options
	}{
		"skipping":  {"hosts: [a, x, c, d]", options{OnExisting: events.OnExistingSkip}},
		"failing":   {"hosts: [a, b]", options{OnExisting: events.OnExistingFail}},
		"a bad row": {"hosts: [x, {password: '******'}]", options{Partial: true}},
	} {
		c.o.App, c.o.Env = "shop", "prod"
		r.importFile(r.Admin, "a.yml", c.file, c.o)
		assert.Equal(t, before, r.values("shop", "prod"), name)
	}
}

func TestAMaskFailsInAnElementThatMayHaveMoved(t *testing.T) {
	r := start(t)
	const ann, bob = "{name: ann, role: a, password: '******'}", "{name: bob, role: b, password: '******'}"
	r.publishFile("a.yml", "users: [{name: ann, role: a, password: x}, {name: bob, role: b, password: y}]\ntoken: [p, q]")
	for file, isSafe := range map[string]bool{
		"users: [" + ann + ", " + bob + "]":                                true,
		"users: [" + ann + "]":                                             true,
		"users: [" + ann + ", " + bob + ", {name: cy, password: z}]":       true,
		"users: [" + ann + ", {name: bob, role: new, password: '******'}]": true,
		"users: [" + bob + "]":                                             false,
		"users: [" + bob + ", " + ann + "]":                                false,
		"users: [{name: cy, password: z}, " + ann + "]":                    false,
		"users: [" + ann + ", {name: cy, role: c, password: '******'}]":    false,
		"token: ['******', '******']":                                      true,
		"token: ['******']":                                                false,
	} {
		imp := r.importFile(r.Admin, "a.yml", file, options{App: "shop", Env: "prod", DryRun: true})
		assert.Equal(t, !isSafe, slices.Contains(codes(imp), "1 secret_moved"), "%s: %v", file, imp.Errors)
		assert.Equal(t, isSafe, imp.Counts.Failed == 0, file)
	}

	failed := r.importFile(r.Admin, "a.yml", "users: ["+bob+"]", shopProd)
	r.settle(r.Admin.Retry(r.ctx, failed.ID, client.FollowUp{}))
	assert.Equal(t, "ann", r.values("shop", "prod")["users[0].name"], "a retry gives bob no one else's password")
}
