package store

import (
	"context"
	"slices"
	"strings"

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

// KeyID names a key in a namespace, by its id.
type KeyID struct {
	Namespace int64
	Key       string
}

// SecretsAmong returns which of some keys, in any namespaces, are secrets as published now. A secret that was deleted still is one.
func (s *Store) SecretsAmong(ctx context.Context, keys []KeyID) (secrets []KeyID, err error) {
	for some := range slices.Chunk(keys, keysAtOnce) {
		var args []any
		for _, id := range some {
			args = append(args, id.Namespace, id.Key)
		}
		found, err := db.List(ctx, s.DB.Conn, func(id *KeyID) []any { return []any{&id.Namespace, &id.Key} },
			"SELECT v.ns, v.k FROM "+keyIDs(len(some))+` m {then} namespaces n ON n.id = m.ns
			{then} versions v {by id} ON v.ns = m.ns AND v.k = m.k AND v.rev = (SELECT c.rev FROM versions c {by key}
			WHERE c.ns = m.ns AND c.k = m.k AND c.rev <= n.revision ORDER BY c.ns DESC, c.k DESC, c.rev DESC LIMIT 1)
		WHERE v.secret`, args...)
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, found...)
	}
	return secrets, nil
}

// keyIDs is a table of ns and k, which takes those of that many keys as its arguments.
func keyIDs(count int) string {
	return "(SELECT ? AS ns, ? AS k" + strings.Repeat(" UNION ALL SELECT ?, ?", count-1) + ")"
}

// EverSecret lists the keys of a namespace that have a secret version. It goes through all of its versions.
func (s *Store) EverSecret(ctx context.Context, ns model.Namespace) ([]string, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[string], "SELECT DISTINCT k FROM versions {by id} WHERE ns = ? AND secret", ns.ID)
}
