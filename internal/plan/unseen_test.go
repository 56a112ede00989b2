package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

func TestAValueThatChangesOnlyInItsLineEndsIsWarnedOf(t *testing.T) {
	stored := memory{shop: {
		"a": {Key: "a", Value: "1\r\n2", Version: 1},
		"b": {Key: "b", Value: "1\n2", Version: 1},
		"c": {Key: "c", Value: "1\r\n2", Version: 1},
		"d": {Key: "d", Value: "1\r\n2", Version: 1},
	}}
	table := decideAll(t, newTable(options{}), stored, set("a", "1\n2"), set("b", "1\r2"), set("c", "1\n3"), set("d", "1\r\n2"))
	assert.Equal(t, []string{"a updated", "b updated", "c updated", "d unchanged"}, outcomes(table))
	require.Len(t, table.Warnings, 1)
	assert.Contains(t, table.Warnings[0].Text, "only in their line ends")
	assert.Contains(t, table.Warnings[0].Text, "(2, the first being shop/prod a)")

	assert.Empty(t, decideAll(t, newTable(options{OnExisting: events.OnExistingSkip}), stored, set("a", "1\n2")).Warnings)
}

func TestTheWarningOfLineEndsConfirmsNoGuessAtASecret(t *testing.T) {
	stored := memory{shop: {"pem": {Key: "pem", Value: "1\r\n2", Secret: true, Version: 1}}}
	assert.Len(t, decideAll(t, newTable(options{}), stored, set("pem", "1\n2")).Warnings, 1)

	table := newTable(options{})
	table.Operator = &auth.Principal{Name: "bob", Grants: []auth.Grant{{App: "shop", Env: "prod", Allow: []auth.Action{auth.Write}}}}
	decideAll(t, table, stored, set("pem", "1\n2"))
	assert.Equal(t, []string{"pem updated"}, outcomes(table))
	assert.Empty(t, table.Warnings)
}

func TestABlankDescriptionThatClearsOneIsWarnedOf(t *testing.T) {
	stored := memory{shop: {"a": {Key: "a", Value: "1", Description: "kept", Version: 1}, "b": {Key: "b", Value: "1", Version: 1}}}
	blank := func(key string) *model.Change {
		change := set(key, "2")
		change.Description = model.Some("")
		return change
	}
	table := decideAll(t, newTable(options{}), stored, blank("a"), blank("b"), blank("c"))
	require.Len(t, table.Warnings, 1)
	assert.Contains(t, table.Warnings[0].Text, "clear the stored one (1, the first being shop/prod a)")
	assert.Empty(t, decideAll(t, newTable(options{}), stored, set("a", "2")).Warnings, "a file with no such column keeps it")
}
