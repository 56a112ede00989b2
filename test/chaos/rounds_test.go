//go:build stack

package chaos

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"
)

// fault injects one kind of trouble, sees it take effect, and returns once it is over.
type fault struct {
	name string
	// takes names what the fault needs to itself: services, servers and the like.
	takes  []string
	inject func(*production)
}

// together is the most faults that one cluster suffers at once.
const together = 6

// frozen is taken by the faults that freeze a process, and by those that must not meet one.
const frozen = "frozen"

func (f fault) clashes(other fault) bool {
	return slices.ContainsFunc(f.takes, func(what string) bool { return slices.Contains(other.takes, what) })
}

// deal shuffles the faults whose names match, as often as it takes to get n, and cuts them into rounds.
func deal(pattern string, n, perRound int) [][]fault {
	wanted := regexp.MustCompile(pattern)
	kinds := slices.Concat(processFaults(), clockFaults(), mysqlFaults(), kafkaFaults(), networkFaults(), outsideFaults())
	kinds = slices.DeleteFunc(kinds, func(f fault) bool { return !wanted.MatchString(f.name) })
	slices.SortFunc(kinds, func(a, b fault) int { return strings.Compare(a.name, b.name) })
	if n == 0 || len(kinds) == 0 {
		n = len(kinds)
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	var dealt []fault
	for len(dealt) < n {
		random.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		dealt = append(dealt, kinds...)
	}
	return slices.Collect(slices.Chunk(dealt[:n], perRound))
}

// strike starts each of a round's faults as soon as what it takes is free, and returns their names and durations as they ended.
func (p *production) strike(round []fault) (names []string) {
	waiting, running := slices.Clone(round), []fault(nil)
	over, started := make(chan fault), map[string]time.Time{}
	free := func(f fault) bool { return !slices.ContainsFunc(running, f.clashes) }
	for {
		if at := slices.IndexFunc(waiting, free); at >= 0 && len(running) < together && !p.t.Failed() && !p.stuck.Load() {
			next := waiting[at]
			waiting, running = slices.Delete(waiting, at, at+1), append(running, next)
			started[next.name] = time.Now()
			go func() {
				defer func() { over <- next }() // also when a check ends the goroutine
				next.inject(p)
			}()
			continue
		}
		if len(running) == 0 {
			return names
		}
		done := <-over
		running = slices.DeleteFunc(running, func(f fault) bool { return f.name == done.name })
		names = append(names, fmt.Sprintf("%s (%.0fs)", done.name, time.Since(started[done.name]).Seconds()))
	}
}
