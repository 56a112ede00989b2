package plan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
)

// target is a namespace whose rows are being decided.
type target struct {
	model.Name
	// mayReveal is true if the operator may see its secrets.
	mayReveal bool
	// exists is true if it has been published.
	exists bool
	// asOf is the revision that rows were written against, if they give no version of their own.
	asOf model.Optional[int64]
}

func (t *Table) targetOf(ns model.Namespace) target {
	asOf, moved := t.AsOf[ns.Name]
	return target{ns.Name, t.Operator.Can(auth.Reveal, ns.App, ns.Env), ns.Revision > 0, model.Optional[int64]{Value: asOf, Given: moved}}
}

// decide fills in what a row leaves as stored, and gives the row its outcome.
// newest is the key's newest version, which may be a tombstone.
func (t *Table) decide(in target, r *Row, newest model.Item) {
	var current model.Item
	if newest.Live() {
		current = newest
	}
	r.Replaces = newest.Version
	if !r.Given.Has(model.FieldDescription) {
		r.Description = current.Description
	}
	if in.asOf.Given && !r.Given.Has(model.FieldVersion) {
		r.Version = in.asOf.Value
		r.Given.Add(model.FieldVersion)
	}
	if r.Marks.Has(KeepsValue) {
		r.Value = current.Value
	}
	ruling := t.classify(in, r, &newest)
	if t.ConfigFiles && r.Outcome != Failed && r.KeepsSecret() && ruling == secret.Public {
		r.Value = model.Mask
		r.Given.Add(model.FieldValue)
	}
	if r.Outcome != Failed {
		r.inherit(current, ruling)
		r.inheritForm(&current)
	}
	if r.Outcome != Failed {
		t.chooseOutcome(in, r, newest)
	}
}

// inherit takes the flag and the value that a row does not state from the current item.
func (r *Row) inherit(current model.Item, ruling secret.Ruling) {
	if !r.Given.Has(model.FieldHotReload) {
		r.HotReload = current.HotReload
	}
	if !r.KeepsSecret() {
		return
	}
	switch {
	case r.Marks.Has(KeepsValue) && !current.Live():
		r.Fail(model.FieldValue.String(), "value_needed.row", "the key does not exist, so it needs a value")
	case r.Marks.Has(KeepsValue) && !current.Secret:
	case !current.Secret:
		r.Fail(model.FieldValue.String(), "no_stored_secret", "****** keeps a stored secret, but this key has none; type the real value")
	case ruling == secret.MadePublic, ruling == secret.SecretForWantOfReveal:
		r.Fail(model.FieldSecret.String(), "secret_needs_value", "to make a secret public, type its value in place of ******")
	default:
		r.Value = current.Value
		r.Marks |= typedMask
	}
}

func (r *Row) inheritForm(current *model.Item) {
	if !r.Marks.Has(FormGiven) || current.ReadsAs(r.Form, r.Value) {
		r.Form = current.FormAfter(r.Value)
	}
	if !r.Marks.Has(PositionGiven) && !r.Delete {
		r.setPosition(current.Position)
	}
}

func (t *Table) chooseOutcome(in target, r *Row, newest model.Item) {
	live := newest.Live()
	overwrites := live && !r.Delete
	same := overwrites && r.Item(newest.Version) == newest
	// Saying that a secret is unchanged would let anyone who may write test a guess. So a
	// right guess takes the path of a wrong one, until a wrong one would have been published.
	isGuess := newest.Secret && !in.mayReveal && r.Given.Has(model.FieldValue)
	switch {
	case r.Marks.Has(founds) && !in.exists:
		r.Outcome = Deleted
	case t.Promotion && r.Hide:
		r.Outcome = Skipped
	case r.Delete && !live, same && !isGuess:
		r.Outcome = Unchanged
	case overwrites && t.Options.OnExisting == events.OnExistingSkip:
		r.Outcome = Skipped
	case overwrites && t.Options.OnExisting == events.OnExistingFail:
		r.failAsExisting()
	case r.isBehind(newest) && !t.Options.Force && !t.IgnoreVersions:
		message := fmt.Sprintf("the item changed at version %d, after this row's version %d; "+
			"look at its history, then redo the row or use --force", newest.Version, r.Version)
		r.Fail(model.FieldVersion.String(), "version_conflict", message,
			"stored", strconv.FormatInt(newest.Version, 10), "version", strconv.FormatInt(r.Version, 10))
	case r.Delete:
		r.Outcome = Deleted
	case r.emptiesSecret(newest) && !t.Options.Force:
		r.Fail(model.FieldValue.String(), "empties_secret",
			"the value is blank, which would wipe the stored secret; write ****** to keep it, or use --force to empty it")
	default:
		r.Outcome = Added
		if live {
			r.Outcome = Updated
			r.markUpdate(newest, same, isGuess)
		}
		r.addFaults(t.Policy.Rules.Check(in.App, in.Env, r.Key, r.Value)...)
		t.checkInclude(in.Name, r)
		r.checkDocument(in.App)
	}
}

func (r *Row) failAsExisting() {
	r.Fail(model.FieldKey.String(), "key_exists", "the key exists with other contents and on-existing is fail; remove the row, or overwrite")
}

func (r *Row) markUpdate(stored model.Item, same, isGuess bool) {
	r.Marks.AddIf(same, Same)
	r.Marks.AddIf(isGuess && r.Secret && r.Description == stored.Description && r.position() == stored.Position, onlyGuess)
	r.Marks.AddIf(r.Hide && r.Value == stored.Value && (!isGuess || r.Marks.Has(Copied)), SecretKept)
	r.Marks.AddIf(!isGuess && differOnlyInLineEnds(r.Value, stored.Value), onlyLineEnds)
	r.Marks.AddIf(stored.Description != "" && r.Description == "", clearsDescription)
}

// emptiesSecret is false of a rollback to a blank, which nobody has left out by mistake.
func (r *Row) emptiesSecret(stored model.Item) bool {
	return stored.Secret && !r.Marks.Has(Copied) && strings.TrimSpace(r.Value) == "" && strings.TrimSpace(stored.Value) != ""
}

// isBehind reports whether the key has changed since the version that the row was edited from.
// Version 0 says that the key is absent, which is as true of a deleted key.
func (r *Row) isBehind(newest model.Item) bool {
	return r.Given.Has(model.FieldVersion) && newest.Version > r.Version && (newest.Live() || r.Version > 0)
}
