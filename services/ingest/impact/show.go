package impact

import (
	"context"
	"strconv"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// maxValueShown is how many characters of a value an effect shows.
const maxValueShown = 200

// Show returns effects as a principal may see them. It names only what they may read, and looks values up now, since a
// key may become a secret.
func (j Judge) Show(ctx context.Context, p *auth.Principal, language catalog.Language, effects []model.Effect) ([]events.Effect, error) {
	var all []events.Effect
	for _, e := range effects {
		if e.Key != "" && !p.Can(auth.Read, e.In.App, e.In.Env) {
			continue
		}
		shown := events.Effect{Kind: e.Kind, App: e.In.App, Env: e.In.Env, Key: e.Key, Count: e.Count}
		for _, name := range e.Names {
			if p.Can(auth.Read, name.App, name.Env) {
				shown.Names = append(shown.Names, name.String())
			}
		}
		said := wordEffect(e, shown.Names)
		if e.Stored && shown.Names != nil {
			item, err := j.published(ctx, e.Names[0], e.Key)
			if err != nil {
				return nil, err
			}
			said, shown.Value = withValue(said, item)
		}
		shown.Message = language.Text(said)
		all = append(all, shown)
	}
	return all, nil
}

func (j Judge) published(ctx context.Context, name model.Name, key string) (*model.PublishedItem, error) {
	ns, err := j.Store.Latest(ctx, name)
	if err != nil || ns.Revision == 0 {
		return nil, err
	}
	return j.Store.Lookup(ctx, ns, key)
}

// withValue adds an item's value to what is said of it. A list has no item.
func withValue(said model.Message, item *model.PublishedItem) (model.Message, *string) {
	if item == nil || item.Deleted {
		return said, nil
	}
	value := view.Masked(item).Value
	if value == nil {
		return model.Say("effect.secret", "{effect}, where it is a secret", "effect", said), nil
	}
	cut := model.Cut(*value, maxValueShown)
	if cut != *value {
		cut += "…"
	}
	return model.Say("effect.value", "{effect}, where it is {value}", "effect", said, "value", strconv.Quote(cut)), &cut
}

func wordEffect(e model.Effect, readable []string) model.Message {
	names := model.Sample{First: readable, Count: e.Count}.AsMessage()
	if len(readable) == 0 {
		names = model.Say("effect.unreadable", "{count} that you may not read", "count", e.Count)
	}
	switch e.Kind {
	case events.EffectReaches:
		return model.Say("effect.reaches", "the change reaches {names}", "names", names)
	case events.EffectHidden:
		return model.Say("effect.hidden", "the change to {key} in {layer} is hidden by a higher layer: {names}",
			"key", e.Key, "layer", e.In, "names", names)
	case events.EffectFallsBack:
		return model.Say("effect.falls_back", "without {key} in {layer}, it comes from a lower layer: {names}",
			"key", e.Key, "layer", e.In, "names", names)
	case events.EffectReplacesList:
		return model.Say("effect.replaces_list", "the list {key} in {layer} replaces the whole list of a lower layer: {names}",
			"key", e.Key, "layer", e.In, "names", names)
	}
	return model.Say("effect.more", "the change is too large for all of its effects to be listed")
}
