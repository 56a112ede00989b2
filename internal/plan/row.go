package plan

import (
	"cmp"
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// Row is a change that has been checked, with what becomes of it. A million may be
// held at once, so the parts that few rows have are in Extra.
type Row struct {
	Key, Value, Description string
	Sheet                   string
	// Line is the row's number in its sheet, and Order its place in the whole input.
	Line, Order int32
	// Given are the optional fields that the change stated. Compare fills the rest in from the stored item.
	Given                     model.Fields
	Outcome                   Outcome
	HotReload, Secret, Delete bool
	// Hide is true if the value must be masked: it is a secret, replaces one, or might be one.
	Hide  bool
	Form  model.Form
	Marks Marks
	// Version is the version that the row was edited from.
	Version int64
	// Replaces is the key's stored version when the row was compared, or 0.
	Replaces int64
	Extra    *Extra
}

// Extra is what only some rows have. Rows that have the same share one.
type Extra struct {
	DependsOn string
	Position  model.Position
	Faults    []model.Fault
	// AsWritten is set if the row failed before it was compared.
	AsWritten *AsWritten
}

// AsWritten is the rest of a change that is not valid, so that it can be given back to its author.
type AsWritten struct {
	Name     model.Name
	Spelling model.Spelling
	// Faults are those that its input found.
	Faults []model.Fault
}

// Fail fails the row. params are pairs of a name and a value.
func (r *Row) Fail(field, code, message string, params ...string) {
	r.addFaults(model.Worded(code, message, params...).In(field))
}

// maxFaults is how many reasons a row keeps. Fixing those and trying again shows any others.
const maxFaults = 20

func (r *Row) addFaults(faults ...model.Fault) {
	var extra Extra
	if r.Extra != nil {
		extra = *r.Extra // other rows may share it
	}
	if len(faults) == 0 || len(extra.Faults) == maxFaults {
		return
	}
	extra.Faults = slices.Concat(extra.Faults, faults[:min(len(faults), maxFaults-len(extra.Faults))])
	r.Outcome, r.Extra = Failed, new(extra)
}

// FailBatch fails a row because the database refused its batch.
func (r *Row) FailBatch(reason string) {
	r.Fail("", "batch_failed", "the database refused this row's batch because of "+reason+"; remove the cause and retry", "reason", reason)
}

// Faults returns the reasons why the row failed.
func (r *Row) Faults() []model.Fault {
	if r.Extra == nil {
		return nil
	}
	return r.Extra.Faults
}

// Garbled reports whether the row's cells may lie in the wrong fields, as when a line has
// another delimiter than its header. Its app, env or key may then hold a secret value.
func (r *Row) Garbled() bool {
	return r.Key == "" && slices.ContainsFunc(r.Faults(), func(f model.Fault) bool { return f.Code == "short_row" })
}

// KeepsSecret reports whether the row gives no value. Only an edit may leave a public one out.
func (r *Row) KeepsSecret() bool { return !r.Delete && !r.Given.Has(model.FieldValue) }

// MakesPublic reports whether the row writes a secret's key, or a value that came from a secret, as public.
func (r *Row) MakesPublic() bool { return r.Outcome.Writes() && !r.Delete && r.Hide && !r.Secret }

// Item returns the version that the row writes at a revision.
func (r *Row) Item(revision int64) model.Item {
	if r.Delete {
		return model.Item{Key: r.Key, Version: revision, Secret: r.Hide, Deleted: true}
	}
	return model.Item{
		Key: r.Key, Value: r.Value, Description: r.Description, Version: revision, HotReload: r.HotReload, Secret: r.Secret,
		Form: r.Form, Position: r.position(),
	}
}

func (r *Row) position() model.Position {
	if r.Extra == nil {
		return ""
	}
	return r.Extra.Position
}

func (r *Row) setPosition(position model.Position) {
	if position != r.position() {
		extra := *cmp.Or(r.Extra, &Extra{}) // other rows may share it
		extra.Position, r.Extra = position, &extra
	}
}

// Change returns a change that asks for the same as the row, in the row's namespace.
func (r *Row) Change(name model.Name) *model.Change {
	c := &model.Change{
		Origin: model.Origin{Sheet: r.Sheet, Line: int(r.Line)}, Name: name, Key: r.Key, Delete: r.Delete,
		FromSecret: r.Hide && !r.Delete, Copied: r.Marks.Has(Copied), KeepsValue: r.Marks.Has(KeepsValue),
		Value:       given(r, model.FieldValue, r.Value),
		Description: given(r, model.FieldDescription, r.Description),
		HotReload:   given(r, model.FieldHotReload, r.HotReload),
		Secret:      given(r, model.FieldSecret, r.Secret),
		Version:     given(r, model.FieldVersion, r.Version),
		Form:        model.Optional[model.Form]{Value: r.Form, Given: r.Marks.Has(FormGiven)},
		Position:    model.Optional[model.Position]{Value: r.position(), Given: r.Marks.Has(PositionGiven)},
		OfList:      r.Marks.Has(OfList),
	}
	if r.Extra != nil {
		c.DependsOn = r.Extra.DependsOn
	}
	switch {
	case r.Extra != nil && r.Extra.AsWritten != nil:
		written := r.Extra.AsWritten
		c.Name, c.Spelling, c.Faults = written.Name, written.Spelling, written.Faults
	case r.Delete:
		c.Value = model.Some("")
	}
	return c
}

func given[T any](r *Row, field model.Field, value T) model.Optional[T] {
	if !r.Given.Has(field) {
		return model.Optional[T]{}
	}
	return model.Some(value)
}
