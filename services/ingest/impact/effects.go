package impact

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
)

const (
	// maxEffects is how many effects of each kind a plan keeps, and maxNames how many names each of them does.
	maxEffects = 20
	maxNames   = 20
	// maxSteps bounds the pairs of a row and a reader that are looked at.
	maxSteps = 2_000_000
	// maxWarned is how many layers of the shared app a preview warns of.
	maxWarned = 10
)

// survey finds the effects of one table.
type survey struct {
	Judge
	table *plan.Table
	// changed has the groups that write.
	changed map[model.Name]*plan.Group
	// published has the namespaces of every app concerned, or is nil if they have not been listed.
	published map[model.Name]model.Namespace
	sets      map[model.Name]*keySet
	// before has changed namespaces as they are stored.
	before map[model.Name]*keySet

	steps, layersRead, keysRead int

	effects []*model.Effect
	byID    map[effectID]*model.Effect
	// named has the names that each effect has counted.
	named  map[effectID]map[model.Name]bool
	counts map[events.EffectKind]int
	cut    bool
}

// effectID tells effects apart. from is set only for a key that falls back, since each lower layer has a value of its own.
type effectID struct {
	kind     events.EffectKind
	in, from model.Name
	key      string
}

// Effects returns what a compared table means for applications, given what apps included before it.
// It gives a preview that changes the shared app a warning too.
func (j Judge) Effects(ctx context.Context, table *plan.Table, includes layers.Includes) ([]model.Effect, error) {
	s := &survey{
		Judge: j, table: table, changed: map[model.Name]*plan.Group{}, sets: map[model.Name]*keySet{}, before: map[model.Name]*keySet{},
		byID: map[effectID]*model.Effect{}, named: map[effectID]map[model.Name]bool{}, counts: map[events.EffectKind]int{},
	}
	for _, g := range table.WritingGroups() {
		s.changed[g.Namespace.Name] = g
	}
	if len(s.changed) == 0 {
		return nil, nil
	}
	readers, err := s.readers(ctx, FootprintOf(table, nil).includesAfter(includes))
	if err != nil {
		return nil, err
	}
	for _, r := range readers {
		if err := s.examine(ctx, r); err != nil {
			return nil, err
		}
	}
	if table.Options.DryRun {
		s.warnOfShared(table, readers)
	}
	return s.found(), nil
}

// examine notes what the plan means for one reader.
func (s *survey) examine(ctx context.Context, r reader) error {
	for at, name := range r.layers {
		g := s.changed[name]
		if g == nil {
			continue
		}
		s.note(effectID{kind: events.EffectReaches}, r.Name)
		if err := s.examineLayer(ctx, s.keySets(r.layers), at); errors.Is(err, errTooWide) {
			s.steps = maxSteps + 1
		} else if err != nil {
			return err
		}
	}
	return nil
}

// examineLayer looks at the rows of the layer stack[at].
func (s *survey) examineLayer(ctx context.Context, stack []*keySet, at int) error {
	if s.steps > maxSteps {
		return errTooWide
	}
	rows, err := s.table.Load(s.changed[stack[at].name])
	for i := 0; i < len(rows) && err == nil && s.steps <= maxSteps; i++ {
		err = s.examineRow(ctx, stack, at, &rows[i])
		s.steps++
	}
	return err
}

// examineRow looks at a row of the layer stack[at].
func (s *survey) examineRow(ctx context.Context, stack []*keySet, at int, row *plan.Row) error {
	if !row.Outcome.Writes() || !layers.Delivered(row.Key) {
		return nil
	}
	id := effectID{in: stack[at].name, key: model.ListOf(row.Key)}
	above, err := layers.Owner(ctx, stack[at+1:], row.Key)
	if above >= 0 && err == nil {
		id.kind = events.EffectHidden
		s.note(id, stack[at+1+above].name)
	}
	if above >= 0 || err != nil {
		return err
	}
	// What lies beneath matters if the layer gives up the key or its whole list, or if it starts a list.
	isElement := id.key != row.Key
	switch {
	case row.Delete && isElement:
		return s.examineBeneath(ctx, stack[:at], stack[at], id, events.EffectFallsBack)
	case row.Delete:
		return s.examineBeneath(ctx, stack[:at], nil, id, events.EffectFallsBack)
	case isElement && row.Outcome == plan.Added:
		if s.before[id.in] == nil {
			s.before[id.in] = &keySet{survey: s, name: id.in}
		}
		return s.examineBeneath(ctx, stack[:at], s.before[id.in], id, events.EffectReplacesList)
	}
	return nil
}

// examineBeneath notes an effect if a lower layer has a key, and own, which may be nil, has no part of it.
func (s *survey) examineBeneath(ctx context.Context, beneath []*keySet, own *keySet, id effectID, kind events.EffectKind) error {
	if own != nil {
		if at, err := layers.Owner(ctx, []*keySet{own}, id.key); at == 0 || err != nil {
			return err
		}
	}
	at, err := layers.Owner(ctx, beneath, id.key)
	if at < 0 || err != nil {
		return err
	}
	if id.kind = kind; kind == events.EffectFallsBack {
		id.from = beneath[at].name
	}
	s.note(id, beneath[at].name)
	return nil
}

// note adds a name to an effect, which it starts if there is room.
func (s *survey) note(id effectID, name model.Name) {
	e := s.byID[id]
	if e == nil && s.counts[id.kind] == maxEffects {
		s.cut = true
		return
	}
	if e == nil {
		e = &model.Effect{Kind: id.kind, In: id.in, Key: id.key}
		e.Stored = id.kind == events.EffectFallsBack && !s.sets[name].written[id.key]
		s.effects, s.byID[id], s.named[id] = append(s.effects, e), e, map[model.Name]bool{}
		s.counts[id.kind]++
	}
	if !s.named[id][name] {
		s.named[id][name] = true
		if e.Count++; e.Count <= maxNames {
			e.Names = append(e.Names, name)
		}
	}
}

func (s *survey) found() (effects []model.Effect) {
	for _, e := range s.effects {
		effects = append(effects, *e)
	}
	if s.cut || s.steps > maxSteps {
		effects = append(effects, model.Effect{Kind: events.EffectMore})
	}
	return effects
}

// warnOfShared says how many apps each changed layer of the shared app reaches. It names none, so it needs no grant on them.
func (s *survey) warnOfShared(table *plan.Table, readers []reader) {
	shared := slices.SortedFunc(maps.Keys(s.changed), model.Name.Compare)
	shared = slices.DeleteFunc(shared, func(name model.Name) bool { return name.App != model.SharedApp })
	for _, layer := range shared[:min(len(shared), maxWarned)] {
		apps := map[string]bool{}
		for _, r := range readers {
			if slices.Contains(r.layers, layer) {
				apps[r.App] = true
			}
		}
		if len(apps) == 1 {
			table.Warn("shared_layer.one", "{layer} is a shared layer, which reaches 1 app", "layer", layer)
		} else {
			table.Warn("shared_layer", "{layer} is a shared layer, which reaches {count} apps", "layer", layer, "count", len(apps))
		}
	}
}
