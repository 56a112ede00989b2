package single

import (
	"slices"

	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/model"
)

// merge lets later documents win. A list wins whole, as it does when Spring binds one.
func merge(documents []flat.Document) []flat.Entry {
	if len(documents) == 1 {
		return documents[0].Entries
	}
	winner := map[string]int{}
	for i, document := range documents {
		for _, entry := range document.Entries {
			winner[model.ListOf(entry.Key)] = i
		}
	}
	var entries []flat.Entry
	for i, document := range documents {
		lost := func(entry flat.Entry) bool { return winner[model.ListOf(entry.Key)] != i }
		entries = append(entries, slices.DeleteFunc(document.Entries, lost)...)
	}
	return entries
}
