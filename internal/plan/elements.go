package plan

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// ****** keeps the secret that is stored under the same index. If the list's elements have moved, that is another element's.

// element is the public values of one element of a list, by what follows its index in their keys.
type element map[string]string

// elements has the elements of a list, and of the lists within them, by the list's name and then the element's.
type elements map[string]map[string]element

// eachIndex yields the list and the element of each index in a key: users and users[0], for users[0].name.
func eachIndex(key string) iter.Seq2[string, string] {
	return func(yield func(list, element string) bool) {
		for end := 0; ; {
			list := key[:end] + model.ListOf(key[end:])
			if list == key {
				return
			}
			end = len(list) + strings.IndexByte(key[len(list):], ']') + 1
			if !yield(list, key[:end]) {
				return
			}
		}
	}
}

func (all elements) add(key, value string, isSecret bool) {
	for list, name := range eachIndex(key) {
		if all[list] == nil {
			all[list] = map[string]element{}
		}
		if all[list][name] == nil {
			all[list][name] = element{}
		}
		if !isSecret {
			all[list][name][key[len(name):]] = value
		}
	}
}

// failMovedSecrets fails each ****** of a list that is in an element which may not be the stored one.
func failMovedSecrets(in model.Name, rows []*Row, stored []model.Item) {
	if !slices.ContainsFunc(rows, func(r *Row) bool { return r.Marks.Has(typedMask) }) {
		return
	}
	before, after := elements{}, elements{}
	for _, item := range stored {
		before.add(item.Key, item.Value, item.Secret)
	}
	edited := map[string]bool{}
	for _, row := range rows {
		after.add(row.Key, row.Value, row.Hide)
		for list, name := range eachIndex(row.Key) {
			edited[list] = edited[list] || (row.Outcome != Unchanged && before[list][name] != nil)
		}
	}
	moved := map[string]bool{}
	for list := range after {
		noteMoved(before[list], after[list], edited[list], moved)
	}
	for _, row := range rows {
		for _, name := range eachIndex(row.Key) {
			if moved[name] && row.Marks.Has(typedMask) && row.Outcome != Failed {
				row.failAsMoved(in)
			}
		}
	}
}

// noteMoved marks those of a list's elements that cannot be told to be the ones that had their indexes.
// edited is false if nothing has been written in the elements that were there.
func noteMoved(before, after map[string]element, edited bool, moved map[string]bool) {
	type field struct{ name, value string }
	holders := map[field]int{}
	for _, e := range before {
		for name, value := range e {
			holders[field{name, value}]++
		}
	}
	sameLength, onlyAppended := len(after) == len(before), len(after) > len(before) && !edited
	for name, now := range after {
		// An element is known by a value that only it had, unless it also has one that was another's.
		isKnown, hasOthers := false, false
		for key, value := range now {
			old, had := before[name][key]
			kept := had && old == value
			isKnown = isKnown || (kept && holders[field{key, value}] == 1)
			hasOthers = hasOthers || (!kept && holders[field{key, value}] > 0)
		}
		isSame := maps.Equal(now, before[name])
		stays := (isKnown && (isSame || (sameLength && !hasOthers))) || (isSame && (sameLength || onlyAppended))
		moved[name] = !stays
	}
}

// failAsMoved fails the row as its input would have, so that a retry and a fix-it workbook fail it too.
func (r *Row) failAsMoved(in model.Name) {
	r.Value = ""
	r.Fail(model.FieldValue.String(), "secret_moved",
		"****** keeps the secret that is stored at this index, but the list's elements may have moved; type the real value")
	r.Extra.AsWritten = &AsWritten{Name: in, Faults: r.Extra.Faults}
}
