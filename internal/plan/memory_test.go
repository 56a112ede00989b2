package plan

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
)

// fits reports whether a table of n changes can be decided within an allowance.
func fits(t *testing.T, allowed int64, stored memory, n int, change func(i int) *model.Change) bool {
	table := newTable(options{})
	table.Memory = model.NewAllowance(allowed)
	var err error
	for i := 0; i < n && err == nil; i++ {
		err = table.Add(change(i))
	}
	if err == nil {
		err = errors.Join(table.Close(), table.Bind(map[model.Name]model.Namespace{shop: {Name: shop, Revision: 1}}))
	}
	if err == nil {
		err = table.Compare(t.Context(), stored)
	}
	if err != nil {
		require.ErrorIs(t, err, model.ErrNoMemory)
	}
	return err == nil
}

func TestATableIsChargedForWhatItHolds(t *testing.T) {
	const rows, allowed = 2000, 1 << 20
	large, stored := strings.Repeat("x", 1000), memory{shop: {}}
	var others []string
	for i := range rows {
		key := strconv.Itoa(i)
		stored[shop][key] = model.Item{Key: key, Value: large, Secret: true, Version: 1}
		others = append(others, "${"+key+"}")
	}
	for name, c := range map[string]struct {
		change func(key string) *model.Change
		fits   bool
	}{
		"small values over large stored ones": {func(key string) *model.Change { return set(key, "1") }, true},
		"rows that all fail alike":            {func(key string) *model.Change { return set(key, "1", "secret", "maybe", "action", "x") }, true},
		"one dependency, repeated":            {func(key string) *model.Change { return set(key, strings.Repeat("${0}", 40)) }, true},
		"many dependencies":                   {func(key string) *model.Change { return set(key, strings.Join(others[:20], "")) }, false},
		"large values":                        {func(key string) *model.Change { return set(key, large) }, false},
		"large values that are kept":          {func(key string) *model.Change { return set(key, model.Mask, "hotReload", "y") }, false},
	} {
		assert.Equal(t, c.fits, fits(t, allowed, stored, rows, func(i int) *model.Change { return c.change(strconv.Itoa(i)) }), name)
	}
}

func TestARowKeepsABoundedNumberOfFaults(t *testing.T) {
	var absent []string
	for i := range 1000 {
		absent = append(absent, strconv.Itoa(i))
	}
	table := decideAll(t, newTable(options{}), memory{}, set("a", "1", "dependsOn", strings.Join(absent, ",")))
	require.Len(t, table.Failures()[0].Faults(), maxFaults)
}

func TestTooManyDependenciesAreRefused(t *testing.T) {
	table := decideAll(t, newTable(options{}), memory{}, set("a", "${b}${c}"), set("b", ""), set("c", ""))
	table.dependencies = MaxDependencies - 1
	d := &dependencies{Table: table, inside: map[*Row][]dependent{}}
	require.ErrorIs(t, d.addRow(table.groups[shop], &table.groups[shop].Rows[0]), errTooManyDependencies)
}

type panicking struct{ memory }

func (panicking) Match(context.Context, model.Namespace, []string, func(int, *model.Item) error) error {
	panic("a bug")
}

func TestAPanicWhileComparingIsAnError(t *testing.T) {
	table := newTable(options{})
	require.NoError(t, table.Add(set("a", "1")))
	require.ErrorAs(t, table.Compare(t.Context(), panicking{}), new(*loop.PanicError))
}
