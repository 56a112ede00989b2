package plan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

// randomChanges draws from few enough keys and values that they often meet.
func randomChanges(random *rand.Rand) []*model.Change {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	changes := make([]*model.Change, 1+random.IntN(8))
	for i := range changes {
		changes[i] = set(pick("a", "b", "c", "d", "e", "f", "db.password", ""), pick("1", "2", "${a}", "${b}", model.Mask),
			"app", pick("shop", "Shop", "bank", "bank", "a/b"), "action", pick("", "", "", "delete"),
			"secret", pick("", "", "", "yes", "no", "maybe"), "dependsOn", pick("", "", "", "", "c", "bank:a"))
	}
	return changes
}

// forRandomImports publishes a seeded run of imports, and checks each before it is published.
func forRandomImports(t *testing.T, check func(changes []*model.Change, table *Table, stored memory)) {
	random, stored := rand.New(rand.NewPCG(13, 1)), memory{}
	for revision := range int64(3000) {
		changes := randomChanges(random)
		table := decideAll(t, newTable(options{Prune: random.IntN(8) == 0}), stored, changes...)
		check(changes, table, stored)
		stored.publish(table, revision+1)
	}
}

func TestEveryRowHasOneOutcomeAndEveryFailureAReason(t *testing.T) {
	forRandomImports(t, func(changes []*model.Change, table *Table, _ memory) {
		c := table.Counts()
		require.Equal(t, len(changes), c.Total)
		require.Equal(t, c.Total, c.Changed()+c.Unchanged+c.Skipped+c.Failed)
		require.Len(t, writesOf(table), c.Changed()+c.Pruned)
		require.Len(t, table.Failures(), c.Failed)
		table.each(func(_ *Group, r *Row) {
			require.Equal(t, r.Outcome == Failed, len(r.Faults()) > 0, "%+v: %+v", r, r.Extra)
		})
	})
}

func TestTheOrderOfRowsChangesNothingThatIsWritten(t *testing.T) {
	written := func(table *Table) memory {
		result := memory{}
		result.publish(table, 1)
		return result
	}
	forRandomImports(t, func(changes []*model.Change, table *Table, stored memory) {
		slices.Reverse(changes)
		require.Equal(t, written(table), written(decideAll(t, newTable(table.Options), stored, changes...)))
	})
}

func TestAPublishedImportChangesNothingTheSecondTime(t *testing.T) {
	clean := 0
	forRandomImports(t, func(changes []*model.Change, table *Table, stored memory) {
		if table.Counts().Failed > 0 {
			return
		}
		clean++
		stored.publish(table, 1)
		require.Empty(t, writesOf(decideAll(t, newTable(table.Options), stored, changes...)))
	})
	require.Greater(t, clean, 100)
}

// A retry is made of the rows of a plan.
func TestARowAsksForTheSameAsItsChange(t *testing.T) {
	forRandomImports(t, func(changes []*model.Change, _ *Table, stored memory) {
		first := decideAll(t, newTable(options{}), stored, changes...)
		again := make([]*model.Change, len(changes))
		first.each(func(g *Group, r *Row) { again[r.Order-1] = r.Change(g.Namespace.Name) })
		require.Equal(t, outcomes(first), outcomes(decideAll(t, newTable(options{}), stored, again...)))
	})
}
