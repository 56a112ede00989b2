package plan

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

type options = events.ImportOptions

func stocked() memory {
	return memory{shop: {
		"a":    {Key: "a", Value: "1", Description: "kept", HotReload: true, Version: 2},
		"gone": {Key: "gone", Deleted: true, Version: 3},
		"pin":  {Key: "pin", Value: "1234", Secret: true, Version: 1},
	}}
}

func TestOneRowsOutcome(t *testing.T) {
	skip, fail := options{OnExisting: events.OnExistingSkip}, options{OnExisting: events.OnExistingFail}
	for _, c := range []struct {
		change  *model.Change
		options options
		want    string
	}{
		{set(" b ", "1"), options{}, "b added"},
		{set("gone", "1"), fail, "gone added"},
		{set("a", "1"), fail, "a unchanged"},
		{set("a", "2"), options{}, "a updated"},
		{set("a", "1", "description", ""), options{}, "a updated"},
		{set("a", "2"), skip, "a skipped"},
		{set("a", "2"), fail, "a failed key_exists"},
		{set("a", "", "action", "delete"), fail, "a deleted"},
		{set("gone", "", "action", "delete"), options{}, "gone unchanged"},
		{set("a", "2", "version", "2"), options{}, "a updated"},
		{set("a", "2", "version", "1"), options{}, "a failed version_conflict"},
		{set("a", "2", "version", "1"), options{Force: true}, "a updated"},
		{set("gone", "2", "version", "0"), options{}, "gone added"},
		{set("gone", "2", "version", "2"), options{}, "gone failed version_conflict"},
		{set("pin", model.Mask), options{}, "pin unchanged"},
		{set("a", model.Mask), options{}, "a failed no_stored_secret"},
		{set("pin", model.Mask, "secret", "no"), options{}, "pin failed secret_needs_value"},
		{set("", "1", "action", "x", "secret", "x", "version", "x"), options{}, " failed required invalid_action invalid_boolean invalid_version"},
		{set("b", strings.Repeat("x", MaxValue)), options{}, "b added"},
		{set("b", strings.Repeat("x", MaxValue+1)), options{}, "b failed too_long"},
		{set("b", "1", "description", strings.Repeat("配", MaxDescription)), options{}, "b added"},
		{set("b", "1", "env", "ｐｒｏｄ"), options{}, "b failed full_width"},
		{set("b", "1", "env", ""), options{Env: "Dev"}, "b added"},
		{set("b", "1"), options{Env: "dev"}, "b failed option_conflict"},
		{set("b", "1", "dependsOn", "a, gone"), options{}, "b failed dependency_missing"},
		{&model.Change{Name: shop, Faults: []model.Fault{{Code: "short_row"}}}, options{}, " failed short_row"},
	} {
		assert.Equal(t, []string{c.want}, outcomes(decideAll(t, newTable(c.options), stocked(), c.change)), "%+v", c.change)
	}
}

func TestRowsThatAffectEachOther(t *testing.T) {
	bad := set("bad", "1", "action", "x")
	for name, c := range map[string]struct {
		changes []*model.Change
		options options
		want    []string
	}{
		"repeated key": {[]*model.Change{set("b", "1"), set("b ", "1")}, options{}, []string{"b failed duplicate_key", "b failed duplicate_key"}},
		"failure spreads": {[]*model.Change{bad, set("c", "${bad}"), set("d", "", "dependsOn", "c"), set("e", "${HOME}")}, options{},
			[]string{"bad failed invalid_action", "c failed dependency_failed", "d failed dependency_failed", "e added"}},
		"cycle":                     {[]*model.Change{set("b", "${c}"), set("c", "${b}")}, options{}, []string{"b added", "c added"}},
		"prune":                     {[]*model.Change{set("b", "1")}, options{Prune: true}, []string{"a pruned", "b added", "pin pruned"}},
		"a failed row stops prunes": {[]*model.Change{bad}, options{Prune: true}, []string{"bad failed invalid_action"}},
	} {
		assert.Equal(t, c.want, outcomes(decideAll(t, newTable(c.options), stocked(), c.changes...)), name)
	}
}

func TestWhatAChangeLeavesOutStaysAsStored(t *testing.T) {
	stored := stocked()
	stored.publish(decideAll(t, newTable(options{}), stored, set("a", "2"), set("pin", "9"), set("db.password", "x", "secret", "no")), 4)
	assert.Equal(t, model.Item{Key: "a", Value: "2", Description: "kept", HotReload: true, Version: 4}, stored[shop]["a"])
	assert.True(t, stored[shop]["pin"].Secret)
	assert.True(t, stored[shop]["db.password"].Secret)
}

func TestARowOutsideTheGrantsDeniesTheImport(t *testing.T) {
	table := newTable(options{})
	table.Operator = &auth.Principal{Name: "bob", Grants: []auth.Grant{{App: "shop", Env: "dev", Allow: []auth.Action{auth.Write}}}}
	decideAll(t, table, stocked(), set("a", "1"), set("b", "1", "env", "dev"))
	assert.Equal(t, []string{"b added", "a failed forbidden"}, outcomes(table))
	assert.True(t, table.Denied)
	assert.False(t, table.Scoped())
}

func TestTooManyNamespacesAreRefused(t *testing.T) {
	table := newTable(options{})
	for i := range MaxNamespaces {
		require.NoError(t, table.Add(set("k", "v", "app", strconv.Itoa(i))))
	}
	require.ErrorContains(t, table.Add(set("k", "v")), "10,000 namespaces")
}
