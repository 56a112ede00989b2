package store

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// SecretKeys returns which of keys are secrets at a namespace's published revision. A secret that was deleted still is one.
func (s *Store) SecretKeys(ctx context.Context, name model.Name, keys []string) (map[string]bool, error) {
	secrets := map[string]bool{}
	if len(keys) == 0 {
		return secrets, nil
	}
	ns, err := s.Latest(ctx, name)
	if err != nil || ns.Revision == 0 {
		return secrets, err
	}
	find, err := s.newFinder(ctx, ns)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(keys, keysAtOnce) {
		q := find.of("v.k, v.secret", some)
		found, err := db.List(ctx, s.DB.Conn, func(i *model.Item) []any { return []any{&i.Key, &i.Secret} }, q.Text(), q.Args...)
		if err != nil {
			return nil, err
		}
		for _, item := range found {
			if item.Secret {
				secrets[item.Key] = true
			}
		}
	}
	return secrets, s.checkFloor(ctx, ns)
}

// HasSecret reports whether any live item of a revision is a secret. It reads no values.
func (s *Store) HasSecret(ctx context.Context, ns model.Namespace) (bool, error) {
	found, err := db.List(ctx, s.DB.Conn, db.Scalar[int], `SELECT 1 FROM versions v {by id}
		WHERE v.ns = ? AND v.rev <= ? AND v.secret AND NOT v.deleted AND NOT EXISTS (
			SELECT 1 FROM versions w {by key} WHERE w.ns = v.ns AND w.k = v.k AND w.rev > v.rev AND w.rev <= ?)
		LIMIT 1`, ns.ID, ns.Revision, ns.Revision)
	if err != nil {
		return false, err
	}
	return len(found) > 0, s.checkFloor(ctx, ns)
}
