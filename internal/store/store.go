package store

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	_ "modernc.org/sqlite" // registers the "sqlite" driver

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store/db"
)

// These are for callers that run no SQL.
var ErrNotFound, ErrMovedOn = db.ErrNotFound, db.ErrMovedOn

// Store is Sluice's database.
type Store struct {
	// DB is for the packages beneath this one. No service runs SQL on it.
	DB *db.DB
	// Changed fires after a commit in this process that others may be waiting for.
	Changed loop.Signal
	// Moved fires with Changed if that may have let an import go on, which a small one that is published never does.
	Moved loop.Signal
	// Noticed fires after a commit in this process that has added to the outbox.
	Noticed loop.Signal

	keys     *secret.Keys
	reporter Reporter
	log      *slog.Logger
	metrics  *metrics
	includes atomic.Pointer[knownIncludes]
}

// New returns the store in a database, which Close closes.
func New(d *db.DB, reporter Reporter, log *slog.Logger, reg prometheus.Registerer) *Store {
	return &Store{DB: d, keys: new(secret.Keys), reporter: reporter, log: log, metrics: newMetrics(reg)}
}

// Close closes the database.
func (s *Store) Close() error { return s.DB.Close() }

func (s *Store) fireMoved() {
	s.Moved.Fire()
	s.Changed.Fire()
}

// tx is one write transaction.
type tx struct {
	*db.Tx
	store *Store
}

// write is db.Write for the transactions that need the store.
func (s *Store) write(ctx context.Context, op string, body func(*tx) error) error {
	return s.DB.Write(ctx, op, func(t *db.Tx) error { return body(&tx{t, s}) })
}

// Keys returns the keys that the store seals secrets with, which must be unwrapped before it is used.
func (s *Store) Keys() *secret.Keys { return s.keys }
