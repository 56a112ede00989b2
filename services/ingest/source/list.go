package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// ListEdit makes the rows that give a list other elements. It is the blob of the request, whose values may be secrets.
type ListEdit string

func (ListEdit) name() string { return "listEdit" }

// maxListItems bounds the keys of a list that is edited, before and after.
const maxListItems = 1000

var errLongList = model.RefuseInput("long_list", "a list of more than 1,000 keys cannot be edited this way; import its config file")

// list is the items of one list at a revision, by key.
type list map[string]model.Item

func (blob ListEdit) read(ctx context.Context, r *reading) error {
	var asked events.ListEdit
	if err := r.decodeRequest(ctx, string(blob), &asked); err != nil {
		return err
	}
	ns, err := r.Store.Latest(ctx, model.Name{App: asked.App, Env: asked.Env})
	if err != nil {
		return err
	}
	seen, seenErr := r.listAt(ctx, ns.At(asked.Revision), asked.Key)
	stored, storedErr := r.listAt(ctx, ns, asked.Key)
	if err := cmp.Or(storedErr, seenErr, r.include(ctx, ns)); err != nil {
		return err
	}
	if !maps.Equal(seen, stored) {
		return model.RefuseInput("list_changed", "someone has changed the list {list} meanwhile; look at it again, and redo the edit",
			"list", asked.Key)
	}
	changes, err := stored.edited(ns.Name, asked)
	for i := 0; i < len(changes) && err == nil; i++ {
		changes[i].OfList, changes[i].Version = true, model.Some(stored[changes[i].Key].Version)
		err = r.table.AddNext(changes[i])
	}
	return err
}

// listAt includes an item that has the list's own name, as an empty list does.
func (r *reading) listAt(ctx context.Context, ns model.Namespace, name string) (list, error) {
	items := list{}
	own, err := r.Store.Lookup(ctx, ns, name)
	if err != nil {
		return nil, err
	} else if own != nil && own.Live() {
		items[name] = own.Item
	}
	err = r.Store.Items(ctx, ns, name+"[", func(item *model.PublishedItem) bool {
		if model.ListOf(item.Key) == name {
			items[item.Key] = item.Item
		}
		return strings.HasPrefix(item.Key, name+"[") && len(items) <= maxListItems
	})
	if len(items) > maxListItems {
		return nil, errLongList
	}
	return items, err
}

// elements returns the list's items by their index, and then by what follows that in their keys.
func (l list) elements(name string) map[int]list {
	elements := map[int]list{}
	for key, item := range l {
		if digits, rest, isElement := strings.Cut(strings.TrimPrefix(key[len(name):], "["), "]"); isElement {
			index, _ := strconv.Atoi(digits) // model.ListOf has seen that they are digits
			if elements[index] == nil {
				elements[index] = list{}
			}
			elements[index][rest] = item
		}
	}
	return elements
}

// edited returns a change for each key of the list that is asked for, and a delete for each other key that it has.
func (l list) edited(in model.Name, asked events.ListEdit) (changes []*model.Change, err error) {
	elements, gone := l.elements(asked.Key), maps.Clone(l)
	// A new element's values are of the same kinds as the last one's.
	last := elements[slices.Max(append(slices.Collect(maps.Keys(elements)), 0))]
	place := func(key string, change *model.Change) {
		_, exists := l[key]
		change.Key, change.Position.Given = key, !exists
		changes = append(changes, change)
		delete(gone, key)
	}
	for index, element := range asked.Elements {
		var from list
		if element.From != nil {
			if from = elements[*element.From]; from == nil {
				return nil, model.RefuseInput("no_such_element", "{list} has no element {index}, or it is named twice; read the list again",
					"list", asked.Key, "index", *element.From)
			}
			delete(elements, *element.From)
		}
		parts := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(element.Values))
		for _, part := range slices.Compact(slices.Sorted(slices.Values(parts))) {
			item, isMoved := from[part]
			if !isMoved {
				item = last[part]
				item.Description = ""
			}
			value, isTyped := element.Values[part]
			place(fmt.Sprintf("%s[%d]%s", asked.Key, index, part), withValue(in, item, model.Optional[string]{Value: value, Given: isTyped}))
		}
		if len(changes) > maxListItems {
			return nil, errLongList
		}
	}
	if len(changes) == 0 {
		// With no key at all, a lower layer's list would show through.
		place(asked.Key, &model.Change{
			Name: in, Value: model.Some(""), Form: model.Some(model.FormEmptyList), Position: model.Some(l.emptyPosition(asked.Key)),
		})
	}
	for _, key := range slices.Sorted(maps.Keys(gone)) {
		changes = append(changes, &model.Change{Name: in, Key: key, Delete: true})
	}
	return changes, nil
}

// emptyPosition is where the list stands, with the joints of its own name.
func (l list) emptyPosition(name string) (position model.Position) {
	for _, item := range l {
		ownJoints := model.Joints(1)<<(strings.Count(name, ".")+strings.Count(name, "[")) - 1
		if at := model.PositionOf(item.Position.Rank(), item.Position.Joints()&ownJoints); position == "" || (at != "" && at < position) {
			position = at
		}
	}
	return position
}

// withValue returns the change that copies an item, or that gives one like it another value.
func withValue(in model.Name, item model.Item, value model.Optional[string]) *model.Change {
	change := model.Restore(in, &item)
	if value.Given {
		change.Delete, change.Copied, change.Value, change.Form = false, false, value, model.Some(item.FormAfter(value.Value))
	}
	return change
}
