package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
)

// DataKeys returns the wrapped data keys, or ErrNotFound if no master key has ever been set.
// It works on a schema of any version, so that a wrong key can be refused before anything is migrated.
func (s *Store) DataKeys(ctx context.Context) (*secret.Wrapped, error) {
	wrapped, err := one(ctx, s.conn, func(w *secret.Wrapped) []any { return []any{&w.Values, &w.Streams} },
		"SELECT for_values, for_streams FROM data_keys WHERE id = 1")
	if isMissingTable(err) {
		err = ErrNotFound
	}
	return wrapped, err
}

// AddDataKeys stores the first data keys. If another process was first, its keys stay.
func (s *Store) AddDataKeys(ctx context.Context, w secret.Wrapped) error {
	return s.direct().exec(ctx, "INSERT INTO data_keys (id, for_values, for_streams) VALUES (1, ?, ?) {keep existing}", w.Values, w.Streams)
}

// RewrapDataKeys stores the same data keys under another master key. It returns ErrMovedOn if they are no longer from.
func (s *Store) RewrapDataKeys(ctx context.Context, from, to secret.Wrapped) error {
	n, err := s.direct().update(ctx, "UPDATE data_keys SET for_values = ?, for_streams = ? WHERE id = 1 AND for_values = ?",
		to.Values, to.Streams, from.Values)
	if err == nil && n == 0 {
		return ErrMovedOn
	}
	return err
}

// valueColumn scans a version's value, and opens it if it is sealed. The item's key, and the
// columns that say where it is sealed, must come before it.
type valueColumn struct {
	keys *secret.Keys
	item *model.Item
	// sealedIn is the id of the namespace, or 0 if the value is in the clear.
	sealedIn int64
}

func (v *valueColumn) Scan(src any) (err error) {
	switch text := src.(type) {
	case string:
		v.item.Value = text
	case []byte:
		v.item.Value = string(text)
	default:
		return fmt.Errorf("a value is stored as %T", src)
	}
	if v.sealedIn != 0 {
		v.item.Value, err = v.keys.OpenValue(v.sealedIn, v.item.Key, v.item.Value)
	}
	return err
}

// SecretKeys returns which of keys are secrets at a namespace's published revision. A secret that was deleted still is one.
func (s *Store) SecretKeys(ctx context.Context, name model.Name, keys []string) (map[string]bool, error) {
	secrets := map[string]bool{}
	if len(keys) == 0 {
		return secrets, nil
	}
	ns, err := s.Namespace(ctx, name)
	if errors.Is(err, ErrNotFound) {
		return secrets, nil
	} else if err != nil {
		return nil, err
	}
	find, err := s.newFinder(ctx, *ns)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(keys, keysAtOnce) {
		q := find.of("v.k, v.secret", some)
		found, err := list(ctx, s.conn, func(i *model.Item) []any { return []any{&i.Key, &i.Secret} }, q.text.String(), q.args...)
		if err != nil {
			return nil, err
		}
		for _, item := range found {
			if item.Secret {
				secrets[item.Key] = true
			}
		}
	}
	return secrets, s.checkFloor(ctx, *ns)
}

// PublicKeys visits the key of every published item that is not a secret. It reads no values.
func (s *Store) PublicKeys(ctx context.Context, visit func(model.Name, string)) error {
	for after := (model.Name{}); ; {
		namespaces, err := s.Namespaces(ctx, after, 1000)
		if err != nil || len(namespaces) == 0 {
			return err
		}
		for _, ns := range namespaces {
			after = ns.Name
			find, err := s.newFinder(ctx, ns)
			if err != nil {
				return err
			}
			q := find.after("v.k, v.secret OR v.deleted", "", math.MaxInt32)
			err = s.each(ctx, func(rows *sql.Rows) error {
				var key string
				var leftOut bool
				err := rows.Scan(&key, &leftOut)
				if err == nil && !leftOut {
					visit(ns.Name, key)
				}
				return err
			}, q.text.String(), q.args...)
			if err != nil {
				return err
			}
		}
	}
}
