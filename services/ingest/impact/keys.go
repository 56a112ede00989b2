package impact

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/model"
)

// The most namespaces, and the most of their keys, that are read for one plan's effects.
const (
	maxLayersRead = 200
	maxKeysRead   = 100_000
)

// errTooWide ends a survey that has done as much as it may.
var errTooWide = errors.New("the plan has too many effects to find them all")

// keySet is a layers.Layer that knows only keys. It is read when it is first asked.
type keySet struct {
	survey *survey
	name   model.Name
	// planned is true if the set is as the plan leaves it, and not as it is stored.
	planned     bool
	keys, lists map[string]bool
	// written has the keys that the plan changes.
	written map[string]bool
}

// keySets returns some layers as the plan leaves them.
func (s *survey) keySets(names []model.Name) (sets []*keySet) {
	for _, name := range names {
		if s.sets[name] == nil {
			s.sets[name] = &keySet{survey: s, name: name, planned: true}
		}
		sets = append(sets, s.sets[name])
	}
	return sets
}

func (k *keySet) Lookup(ctx context.Context, key string) (*model.PublishedItem, error) {
	if err := k.read(ctx); err != nil || !k.keys[key] {
		return nil, err
	}
	return &model.PublishedItem{Item: model.Item{Key: key}}, nil
}

func (k *keySet) Lists(ctx context.Context) (map[string]bool, error) {
	err := k.read(ctx)
	return k.lists, err
}

func (k *keySet) read(ctx context.Context) error {
	if k.keys != nil {
		return nil
	}
	keys, err := k.survey.storedKeys(ctx, k.name)
	if err != nil {
		return err
	}
	if g := k.survey.changed[k.name]; g != nil && k.planned {
		if k.survey.keysRead += g.Len(); k.survey.keysRead > maxKeysRead {
			return errTooWide
		}
		rows, err := k.survey.table.Load(g)
		if err != nil {
			return err
		}
		k.written = map[string]bool{}
		for i := range rows {
			if row := &rows[i]; row.Outcome.Writes() {
				keys[row.Key], k.written[row.Key] = !row.Delete, true
			}
		}
	}
	k.keys, k.lists = keys, map[string]bool{}
	for key, live := range keys {
		if list := model.ListOf(key); live && list != key {
			k.lists[list] = true
		}
	}
	return nil
}

// storedKeys says of each key of a namespace whether it is live.
func (s *survey) storedKeys(ctx context.Context, name model.Name) (keys map[string]bool, err error) {
	ns := s.published[name]
	if g := s.changed[name]; g != nil {
		ns = g.Namespace
	} else if s.published == nil {
		ns, err = s.Store.Latest(ctx, name)
	}
	keys = map[string]bool{}
	if err != nil || ns.Revision == 0 {
		return keys, err
	}
	if s.layersRead++; s.layersRead > maxLayersRead {
		return nil, errTooWide
	}
	err = s.Store.EachKey(ctx, ns, maxKeysRead-s.keysRead+1, func(item *model.Item) { keys[item.Key] = !item.Deleted })
	if s.keysRead += len(keys); err == nil && s.keysRead > maxKeysRead {
		err = errTooWide
	}
	return keys, err
}
