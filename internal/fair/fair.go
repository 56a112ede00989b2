// Package fair shares a fixed number of workers between principals, so that one
// principal's backlog does not keep another waiting. It is fair within one process.
package fair

import (
	"cmp"
	"slices"
	"sync"
)

// Lane is some workers that do one kind of work.
type Lane struct {
	workers, spares int

	mu      sync.Mutex
	busy    int
	running map[string]int
	// lastTurn numbers the latest turn of each principal. There are as many entries as principals.
	lastTurn map[string]int
	turns    int
}

// NewLane returns a lane of workers that anyone may fill, and of spares that only a
// principal with no worker may take. With a spare, a newcomer does not even wait for a job to end.
func NewLane(workers, spares int) *Lane {
	return &Lane{workers: workers, spares: spares, running: map[string]int{}, lastTurn: map[string]int{}}
}

// TryEnter takes a worker for a principal, if there is one. leave gives it back, and may be called twice.
func (l *Lane) TryEnter(principal string) (leave func(), ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	limit := l.workers
	if l.running[principal] == 0 {
		limit += l.spares
	}
	if l.busy >= limit {
		return nil, false
	}
	l.busy++
	l.running[principal]++
	l.turns++
	l.lastTurn[principal] = l.turns
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.busy--
		l.running[principal]--
	}), true
}

// InTurn returns jobs in the order in which they should be offered to the lane: first those
// of the principal with the fewest workers, and among equals the one who has waited longest.
// Each principal's own jobs keep their order. Stop at the first job that cannot enter: a
// worker that came free just then would go to a later job, out of turn.
func InTurn[Job any](l *Lane, jobs []Job, principalOf func(Job) string) []Job {
	type ranked struct {
		job Job
		// ahead is how many workers the job's principal would already have when it starts.
		ahead, lastTurn int
	}
	all, earlier := make([]ranked, len(jobs)), map[string]int{}
	l.mu.Lock()
	for i, job := range jobs {
		principal := principalOf(job)
		all[i] = ranked{job, l.running[principal] + earlier[principal], l.lastTurn[principal]}
		earlier[principal]++
	}
	l.mu.Unlock()
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Or(a.ahead-b.ahead, a.lastTurn-b.lastTurn) })
	ordered := make([]Job, len(all))
	for i, r := range all {
		ordered[i] = r.job
	}
	return ordered
}
