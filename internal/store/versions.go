package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store/db"
)

// VersionID names one version of a key.
type VersionID struct {
	Namespace, Revision int64
	Key                 string
}

// VersionIDFields says where a version's ns, rev and k go.
func VersionIDFields(v *VersionID) []any { return []any{&v.Namespace, &v.Revision, &v.Key} }

// insertVersions writes rows, with their secret values sealed.
func (t *tx) insertVersions(ctx context.Context, rows []model.Staged) error {
	if len(rows) == 0 {
		return nil
	}
	query := []byte("INSERT INTO versions (ns, rev, replaces, hot_reload, secret, deleted, sealed, k, value, description")
	// Spreadsheet rows have neither a form nor a position, and the database is spared reading that a million times.
	fromFiles := slices.ContainsFunc(rows, func(r model.Staged) bool { return r.Form != model.FormText || r.Position != "" })
	if fromFiles {
		query = append(query, ", form, place"...)
	}
	query = append(query, ") VALUES "...)
	args := make([]any, 0, 3*len(rows))
	var newlySecret []VersionID
	for i := range rows {
		r := &rows[i]
		value, sealed, err := t.storedValue(r)
		if err != nil {
			return err
		}
		if r.NewlySecret {
			newlySecret = append(newlySecret, VersionID{r.NamespaceID, r.Version, r.Key})
		}
		query = strconv.AppendInt(append(query, '('), r.NamespaceID, 10)
		query = strconv.AppendInt(append(query, ','), r.Version, 10)
		query = strconv.AppendInt(append(query, ','), r.Replaces, 10)
		for _, flag := range [...]bool{r.HotReload, r.Secret, r.Deleted, sealed} {
			if flag {
				query = append(query, ",1"...)
			} else {
				query = append(query, ",0"...)
			}
		}
		query, args = append(query, ",?,?,?"...), append(args, r.Key, value, r.Description)
		if fromFiles {
			query, args = append(query, ",?,?"...), append(args, int64(r.Form), string(r.Position))
		}
		query = append(query, "),"...)
	}
	if err := t.Exec(ctx, string(query[:len(query)-1]), args...); err != nil {
		return err
	}
	return QueueSealing(ctx, t.Conn, newlySecret)
}

// storedValue returns a row's value, sealed if it is a secret.
func (t *tx) storedValue(r *model.Staged) (value string, sealed bool, err error) {
	if !r.Secret || r.Deleted {
		return r.Value, false, nil
	}
	value, err = t.store.keys.SealValue(r.NamespaceID, r.Key, r.Value)
	return value, true, err
}

// QueueSealing notes secret versions whose keys' earlier versions are to be sealed once they are published.
func QueueSealing(ctx context.Context, c db.Conn, versions []VersionID) error {
	rows := make([][]any, len(versions))
	for i, v := range versions {
		rows[i] = []any{v.Namespace, v.Revision, v.Key}
	}
	return c.InsertRows(ctx, "sealing_queue (ns, rev, k)", "(?, ?, ?)", rows)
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

// formColumn scans a version's form without the reflection that a type of its own would cost each of a million rows.
type formColumn struct{ form *model.Form }

func (c formColumn) Scan(src any) error {
	number, ok := src.(int64)
	if !ok || number > int64(model.FormEmptyMap) {
		return fmt.Errorf("a form is stored as %v", src)
	}
	*c.form = model.Form(number)
	return nil
}
