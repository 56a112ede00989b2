package plan

import (
	"fmt"
	"strconv"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// decide fills in what a row leaves as stored, and gives the row its outcome.
// newest is the key's newest version, which may be a tombstone.
func (t *Table) decide(name model.Name, r *Row, newest model.Item) {
	var current model.Item
	if newest.Live() {
		current = newest
	}
	r.Replaces = newest.Version
	r.Hide = r.Hide || current.Secret
	if !r.Given.Has(model.FieldDescription) {
		r.Description = current.Description
	}
	if r.Outcome != Failed {
		r.inherit(current)
	}
	if r.Outcome != Failed {
		t.chooseOutcome(name, r, newest)
	}
}

// inherit takes the flags and the value that a row does not state from the current item.
func (r *Row) inherit(current model.Item) {
	if !r.Given.Has(model.FieldHotReload) {
		r.HotReload = current.HotReload
	}
	if !r.Given.Has(model.FieldSecret) {
		r.Secret = r.Secret || current.Secret
	}
	if r.Delete || r.Given.Has(model.FieldValue) {
		return
	}
	r.Value = current.Value
	switch {
	case !current.Secret:
		r.Fail(model.FieldValue.String(), "no_stored_secret", "****** keeps a stored secret, but this key has none; type the real value")
	case !r.Secret:
		// Otherwise anyone who may write could read any secret.
		r.Fail(model.FieldSecret.String(), "secret_needs_value", "to make a secret public, type its value in place of ******")
	}
}

func (t *Table) chooseOutcome(name model.Name, r *Row, newest model.Item) {
	live := newest.Live()
	overwrites := live && !r.Delete
	switch {
	case t.SkipSecrets && r.Hide:
		r.Outcome = Skipped
	case r.Delete && !live, overwrites && r.Item(newest.Version) == newest:
		r.Outcome = Unchanged
	case overwrites && t.Options.OnExisting == events.OnExistingSkip:
		r.Outcome = Skipped
	case overwrites && t.Options.OnExisting == events.OnExistingFail:
		r.Fail(model.FieldKey.String(), "key_exists",
			"the key exists with other contents and on-existing is fail; remove the row, or overwrite")
	case r.isBehind(newest) && !t.Options.Force:
		message := fmt.Sprintf("the item changed at version %d, after this row's version %d; "+
			"look at its history, then redo the row or use --force", newest.Version, r.Version)
		r.Fail(model.FieldVersion.String(), "version_conflict", message,
			"stored", strconv.FormatInt(newest.Version, 10), "version", strconv.FormatInt(r.Version, 10))
	case r.Delete:
		r.Outcome = Deleted
	default:
		r.Outcome = Added
		if live {
			r.Outcome = Updated
		}
		r.addFaults(t.Policy.Rules.Check(name.App, name.Env, r.Key, r.Value)...)
	}
}

// isBehind reports whether the key has changed since the version that the row was edited from.
// Version 0 says that the key is absent, which is as true of a deleted key.
func (r *Row) isBehind(newest model.Item) bool {
	return r.Given.Has(model.FieldVersion) && newest.Version > r.Version && (newest.Live() || r.Version > 0)
}
