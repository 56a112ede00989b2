package plan

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

func newShelf(t *testing.T) *Shelf {
	shelf, err := NewShelf(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, shelf.Close()) })
	return shelf
}

func TestAShelfChangesNothingInAPlan(t *testing.T) {
	shelf := newShelf(t)
	shelf.partRows = 1
	forRandomImports(t, func(changes []*model.Change, whole *Table, stored memory) {
		shelved := newTable(whole.Options)
		shelved.Shelf = shelf
		decideAll(t, shelved, stored, changes...)
		require.Equal(t, whole.Counts(), shelved.Counts())
		require.Equal(t, writesOf(whole), writesOf(shelved))
		require.Equal(t, whole.Failures(), shelved.Failures())
		require.Equal(t, whole.Warnings, shelved.Warnings)
		require.Equal(t, whole.Linked, shelved.Linked)
		require.Len(t, shelved.WritingGroups(), len(whole.WritingGroups()))
	})
	assert.NotZero(t, shelf.size)
}

func TestOnlyASecretOfManyShelvedRowsStaysInMemory(t *testing.T) {
	table := newTable(options{})
	table.Shelf = newShelf(t)
	const rows = 100_000
	for i := range rows {
		change := set(fmt.Sprint("key.", i), "a value that is long enough for the rows to be written in several pieces", "app", fmt.Sprint("app", i%7))
		require.NoError(t, table.Add(change))
	}
	require.NoError(t, table.Close())
	first := table.Groups()[0]
	assert.Len(t, first.Rows, 1, "the row that came before any other namespace's")
	first.MarkSecretBeneath([]string{"key.7"})
	require.NoError(t, table.Compare(t.Context(), memory{}))

	assert.Equal(t, []string{"key.7 added"}, outcomes(table))
	assert.True(t, first.Rows[0].Secret)
	assert.Equal(t, rows, table.Counts().Added)
	assert.Len(t, writesOf(table), rows)
}

func TestAPackedRowKeepsEveryField(t *testing.T) {
	row := Row{
		Key: "键", Value: "value", Description: "description", Sheet: "sheet", Line: 2, Order: 1, Given: 3, Outcome: Updated,
		HotReload: true, Delete: true, Form: model.FormFile, Marks: Copied, Version: -4, Replaces: 1 << 50,
	}
	for field, value := range reflect.ValueOf(row).Fields() {
		neverShelved := slices.Contains([]string{"Secret", "Hide", "Extra"}, field.Name)
		assert.Equal(t, neverShelved, value.IsZero(), "give %s a value here", field.Name)
	}
	assert.Equal(t, []Row{row, {}}, unpack(nil, new(Row).pack(row.pack(nil))))
}
