package model

import (
	"errors"

	"github.com/sluice/sluice/pkg/events"
)

var (
	// ErrBelowFloor means that retention has removed a revision that is needed.
	ErrBelowFloor = errors.New("the revision has been removed by retention")
	// ErrSkipped means that a recovery skipped the revision's number. It is also an ErrBelowFloor.
	ErrSkipped error = skipped{}
	// ErrStale means that a preview's keys have changed since it was made.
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

// QueueError means that a change cannot be published at once, because an earlier import goes first.
type QueueError struct {
	ImportID, Operator string
	// Held is true if that import holds the namespace, and false if it is waiting for it, or may yet want it.
	Held bool
}

func (e *QueueError) Error() string { return "import " + e.ImportID + " goes first" }

// NoSuchNamespace is the answer about a namespace that has no revision.
func NoSuchNamespace(name Name) error {
	return Refuse(events.CodeNotFound, "no_namespace",
		"nothing has been published in {namespace}; `sluice get` lists the namespaces", "namespace", Cut(name.String(), 100))
}

// NoSuchKey is the answer about a key that does not exist.
func NoSuchKey(name Name, key string) error {
	return Refuse(events.CodeNotFound, "no_key", "{namespace} has no key {key}; keys are case-sensitive",
		"namespace", name, "key", Quote(key, 255))
}

// NoSuchRevision is the answer about a revision that is later than a namespace's latest.
func NoSuchRevision(latest Namespace, revision int64) error {
	return Refuse(events.CodeNotFound, "no_revision", "{namespace} has no revision {revision}; its latest is {latest}",
		"namespace", latest.Name, "revision", revision, "latest", latest.Revision)
}

// NoSuchImport is the answer about an import that does not exist, or that someone may not see.
func NoSuchImport(id, who string) error {
	return Refuse(events.CodeNotFound, "no_import", "there is no import {import} that {who} may see; `sluice imports` lists them",
		"import", Quote(id, 40), "who", who)
}
