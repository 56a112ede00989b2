package store

import (
	"errors"

	"github.com/sluice/sluice/internal/store/db"
)

var (
	// ErrNotFound means that the thing asked for does not exist.
	ErrNotFound = db.ErrNotFound
	// ErrMovedOn means that the work is no longer the caller's: its phase has
	// changed, or its lease has passed to another worker.
	ErrMovedOn = errors.New("the work has moved on")
)
