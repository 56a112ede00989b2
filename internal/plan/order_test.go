package plan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRanksStayShortAndInOrderWhereverLinesAreInserted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, place := range map[string]func(count int) int{
		"first": func(int) int { return 0 }, "last": func(n int) int { return n }, "second": func(n int) int { return min(n, 1) },
		"anywhere": func(n int) int { return random.IntN(n + 1) },
	} {
		var ranks []string
		for range 1200 {
			ranks = slices.Insert(ranks, place(len(ranks)), "")
			rerank(ranks, "")
			require.True(t, slices.IsSorted(ranks) && len(slices.Compact(slices.Clone(ranks))) == len(ranks), name)
			require.False(t, slices.ContainsFunc(ranks, func(rank string) bool { return rank == "" || len(rank) > maxRank }), name)
		}
	}
}
