//go:build stack

package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/chaos/history"
	"github.com/sluice/sluice/test/cluster"
)

var (
	count    = flag.Int("faults", 0, "how many faults to inject; 0 is every kind once")
	only     = flag.String("only", "", "a regular expression that picks faults by name")
	together = flag.Int("together", 6, "the most faults that one cluster suffers at once")
	clusters = flag.Int("clusters", 2, "how many clusters share the faults")
)

// fault injects one kind of trouble, sees it take effect, and returns once it is over.
type fault struct {
	name string
	// takes names what the fault needs to itself: services, servers and the like.
	takes  []string
	inject func(*production)
}

// frozen is taken by the faults that freeze a process, and by those that must not meet one.
const frozen = "frozen"

// deal shuffles the faults whose names match, as often as it takes, into rounds that can run at once.
func deal(pattern string, n, together int) (rounds [][]fault) {
	wanted := regexp.MustCompile(pattern)
	kinds := slices.Concat(processFaults(), mysqlFaults(), kafkaFaults(), networkFaults(), outsideFaults())
	kinds = slices.DeleteFunc(kinds, func(f fault) bool { return !wanted.MatchString(f.name) })
	slices.SortFunc(kinds, func(a, b fault) int { return strings.Compare(a.name, b.name) })
	if n == 0 || len(kinds) == 0 {
		n = len(kinds)
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	for i := range n {
		if i%len(kinds) == 0 {
			random.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		next := kinds[i%len(kinds)]
		clashes := func(f fault) bool {
			return slices.ContainsFunc(f.takes, func(what string) bool { return slices.Contains(next.takes, what) })
		}
		at := slices.IndexFunc(rounds, func(round []fault) bool { return len(round) < together && !slices.ContainsFunc(round, clashes) })
		if at < 0 {
			at, rounds = len(rounds), append(rounds, nil)
		}
		rounds[at] = append(rounds[at], next)
	}
	return rounds
}

func TestTheGuaranteesHoldUnderFaults(t *testing.T) {
	if *bug != "" {
		catchBug(t)
		return
	}
	sluice, rounds := cluster.Binary(t, "crashpoints"), deal(*only, *count, *together)
	require.NotEmpty(t, rounds, "no fault matches -only")
	t.Logf("seed %d: %d faults in %d rounds", *seed, len(slices.Concat(rounds...)), len(rounds))
	var running sync.WaitGroup
	for i := range min(*clusters, len(rounds)) {
		var share [][]fault
		for at := i; at < len(rounds); at += *clusters {
			share = append(share, rounds[at])
		}
		running.Go(func() {
			t.Run(fmt.Sprint("cluster", i), func(t *testing.T) {
				p := startProduction(t, sluice)
				p.report(p.suffer(share))
				if *together == 1 {
					t.Logf("from a loss until work had resumed: %v", p.recoveries)
				}
			})
		})
	}
	running.Wait()
}

// suffer runs the rounds, letting work resume after each, and judges the history.
func (p *production) suffer(rounds [][]fault) []history.Violation {
	for _, round := range rounds {
		var faults sync.WaitGroup
		var names []string
		start := time.Now()
		for _, f := range round {
			names = append(names, f.name)
			faults.Go(func() { f.inject(p) })
		}
		faults.Wait()
		lasted := time.Since(start)
		for service, processes := range p.processes {
			if slices.ContainsFunc(processes, ended) {
				p.record(func() { p.h.Crashes = append(p.h.Crashes, "a process of "+service+" ended by itself") })
				p.stuck.Store(true)
			}
		}
		if p.t.Failed() || p.stuck.Load() || !p.resumed() {
			p.t.Logf("stopped after: %s", strings.Join(names, ", "))
			p.stuck.Store(true)
			break
		}
		p.t.Logf("%s for %.0fs, and %.0fs to resume: %s", start.Format(time.TimeOnly), lasted.Seconds(), (time.Since(start) - lasted).Seconds(), strings.Join(names, ", "))
	}
	if p.stuck.Load() {
		p.record(func() { p.h.Unfinished = append(p.h.Unfinished, "work did not resume after a round of faults") })
	}
	// A callback that was waiting when the clock went back would wait for it to catch up.
	p.toMySQL.clockShift.Add(int64(len(rounds)) * int64(time.Hour.Seconds()))
	_, p.h.LargestWrite = p.toMySQL.transactions()
	assert.NotZero(p.t, p.h.LargestWrite, "the wire saw no item being written")
	return p.judge()
}
