// Package keys stores the wrapped data keys, and seals the versions that were stored in the clear.
package keys

import (
	"context"

	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// Wrapped returns the wrapped data keys, or ErrNotFound if there are none yet.
// It works on a schema of any version, so that a wrong key can be refused before anything is migrated.
func Wrapped(ctx context.Context, s *store.Store) (*secret.Wrapped, error) {
	wrapped, err := db.One(ctx, s.DB.Conn, func(w *secret.Wrapped) []any { return []any{&w.Values, &w.Streams} },
		"SELECT for_values, for_streams FROM data_keys WHERE id = 1")
	if db.MissingTable(err) {
		err = store.ErrNotFound
	}
	return wrapped, err
}

// Add stores the first data keys. If another process was first, its keys stay.
func Add(ctx context.Context, s *store.Store, w secret.Wrapped) error {
	return s.DB.Exec(ctx, "INSERT INTO data_keys (id, for_values, for_streams) VALUES (1, ?, ?) {keep existing}", w.Values, w.Streams)
}

// Rewrap stores the same data keys under another master key. It returns ErrMovedOn if they are no longer from.
func Rewrap(ctx context.Context, s *store.Store, from, to secret.Wrapped) error {
	return s.DB.UpdateOrMovedOn(ctx, "UPDATE data_keys SET for_values = ?, for_streams = ? WHERE id = 1 AND for_values = ?",
		to.Values, to.Streams, from.Values)
}
