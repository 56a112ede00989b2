// Package share divides a process's capacity among principals, so that none can take it all.
package share

import (
	"context"
	"sync"
)

// Places admits requests or refuses them at once. One principal may hold nine tenths of the places
// that the others leave, so a fleet can run on one token and there is still room for the next.
type Places struct {
	limit int

	mu    sync.Mutex
	taken int
	held  map[string]int
}

// NewPlaces returns limit free places.
func NewPlaces(limit int) *Places { return &Places{limit: limit, held: map[string]int{}} }

// Take reports whether a principal has got a place, which it must then Leave.
func (p *Places) Take(principal string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	free, held := p.limit-p.taken, p.held[principal]
	if free <= 0 || (held > 0 && held >= 9*(free-1)) {
		return false
	}
	p.taken++
	p.held[principal]++
	return true
}

// Retake is Take for a request that has only just left its place, and must not be refused now.
func (p *Places) Retake(principal string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.taken++
	p.held[principal]++
}

// Leave gives a place back.
func (p *Places) Leave(principal string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.taken--
	p.held[principal]--
}

// Taken counts the places in use.
func (p *Places) Taken() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.taken
}

// Turns queues costly work. One principal may hold half of the turns.
type Turns struct {
	all chan struct{}
	// own has a channel like all for each principal.
	own sync.Map
}

// NewTurns lets limit pieces of work run at once. It must be at least 2.
func NewTurns(limit int) *Turns { return &Turns{all: make(chan struct{}, limit)} }

// Take waits for a turn, which done ends.
func (t *Turns) Take(ctx context.Context, principal string) (done func(), err error) {
	stored, _ := t.own.LoadOrStore(principal, make(chan struct{}, cap(t.all)/2))
	own := stored.(chan struct{})
	select {
	case own <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case t.all <- struct{}{}:
		return func() { <-t.all; <-own }, nil
	case <-ctx.Done():
		<-own
		return nil, ctx.Err()
	}
}
