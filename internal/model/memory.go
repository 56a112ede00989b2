package model

import (
	"errors"
	"sync/atomic"
)

// ErrNoMemory means that some work needs more memory than it is allowed.
var ErrNoMemory = errors.New("the work needs more memory than it is allowed")

// Allowance is the memory that one piece of work may still take. It counts estimates,
// made before or as the memory is taken. It is safe for concurrent use, and nil allows anything.
type Allowance struct{ left atomic.Int64 }

// NewAllowance allows a number of bytes.
func NewAllowance(bytes int64) *Allowance {
	a := &Allowance{}
	a.left.Store(bytes)
	return a
}

// Take counts bytes against the allowance, and returns ErrNoMemory once it is spent.
func (a *Allowance) Take(bytes int) error {
	if a != nil && a.left.Add(-int64(bytes)) < 0 {
		return ErrNoMemory
	}
	return nil
}

// Return gives back bytes that were taken.
func (a *Allowance) Return(bytes int) {
	if a != nil {
		a.left.Add(int64(bytes))
	}
}
