package flat

import (
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// Merge lets later documents win. A list wins whole, and a winner's keys come first, as when Spring binds them.
func Merge(documents []Document) []Entry {
	if len(documents) == 1 {
		return documents[0].Entries
	}
	winner := map[string]int{}
	for i, document := range documents {
		for _, entry := range document.Entries {
			winner[model.ListOf(entry.Key)] = i
		}
	}
	var entries []Entry
	for i, document := range slices.Backward(documents) {
		lost := func(entry Entry) bool { return winner[model.ListOf(entry.Key)] != i }
		entries = append(entries, slices.DeleteFunc(document.Entries, lost)...)
	}
	return entries
}

// Change returns the change that sets the entry's key. With no comment the stored description stays, and with ****** the form.
func (e Entry) Change(file string, name model.Name) *model.Change {
	change := &model.Change{
		Origin: model.Origin{Sheet: file, Line: e.Line}, Name: name, Key: e.Key, Value: model.ParseValue(e.Value),
		Description: model.Optional[string]{Value: e.Comment, Given: e.Comment != ""},
		Position:    model.Optional[model.Position]{Value: model.PositionOf("", e.Joints.Value), Given: e.Joints.Given},
		Ranked:      true, OfList: true,
	}
	if change.Value.Given {
		change.Form = e.Form
	}
	return change
}

// WholeFile returns the change that makes a text one item.
func WholeFile(file string, name model.Name, key, text string) *model.Change {
	return &model.Change{
		Origin: model.Origin{Sheet: file, Line: 1}, Name: name, Key: key, Value: model.ParseValue(text), Form: model.Some(model.FormFile),
	}
}
