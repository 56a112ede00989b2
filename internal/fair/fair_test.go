package fair

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func firstLetter(job string) string { return job[:1] }

func TestASpareIsOnlyForAPrincipalWithNoWorker(t *testing.T) {
	lane := NewLane(2, 1)
	enters := func(principal string) bool {
		_, ok := lane.TryEnter(principal)
		return ok
	}
	leave, _ := lane.TryEnter("a")
	require.Equal(t, []bool{true, false, true, false}, []bool{enters("a"), enters("a"), enters("b"), enters("c")})
	leave()
	leave()
	require.Equal(t, []bool{false, true, false}, []bool{enters("a"), enters("c"), enters("d")})
}

func TestPrincipalsTakeTurnsWhateverTheirBacklog(t *testing.T) {
	lane := NewLane(1, 0)
	jobs := strings.Fields("a1 a2 a3 a4 b1 b2 c1")
	var served []string
	for len(jobs) > 0 {
		next := InTurn(lane, jobs, firstLetter)[0]
		leave, ok := lane.TryEnter(firstLetter(next))
		require.True(t, ok)
		leave()
		served = append(served, next)
		jobs = slices.DeleteFunc(jobs, func(job string) bool { return job == next })
	}
	require.Equal(t, strings.Fields("a1 b1 c1 a2 b2 a3 a4"), served)
}

func TestWhoeverHasTheFewestWorkersGoesFirst(t *testing.T) {
	lane := NewLane(9, 0)
	lane.TryEnter("a")
	lane.TryEnter("a")
	require.Equal(t, strings.Fields("b1 b2 b3 a1 a2"), InTurn(lane, strings.Fields("a1 a2 b1 b2 b3"), firstLetter))
}
