package model

import (
	"errors"
	"fmt"
)

var (
	// ErrBelowFloor means that retention has removed a revision that is needed.
	ErrBelowFloor = errors.New("the revision has been removed by retention")
	// ErrSkipped means that a recovery skipped the revision's number. It is also an ErrBelowFloor.
	ErrSkipped error = skipped{}
	// ErrStale means that a preview's namespaces have changed since it was made.
	ErrStale = errors.New("the configuration has changed since this preview was made")
	// ErrUnavailable means that something Sluice relies on is busy or out of reach, so trying again may work.
	ErrUnavailable = errors.New("unavailable")
)

type skipped struct{}

func (skipped) Error() string {
	return "the revision was skipped when the database was recovered from a backup"
}

func (skipped) Unwrap() error { return ErrBelowFloor }

// Unavailable marks err as an ErrUnavailable, and keeps its text.
func Unavailable(err error) error { return unavailable{err} }

type unavailable struct{ error }

func (u unavailable) Unwrap() []error { return []error{u.error, ErrUnavailable} }

// HeldError means that an import holds the namespace.
type HeldError struct{ ImportID, Operator string }

func (e *HeldError) Error() string {
	return fmt.Sprintf("import %s by %s holds this namespace", e.ImportID, e.Operator)
}
