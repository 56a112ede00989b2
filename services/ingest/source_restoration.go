package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// readRestoration makes a row for each key that has been written since a moment or a revision. It reads no other key.
func (s *Service) readRestoration(ctx context.Context, imp *store.Import, r events.Restoration, t *plan.Table) error {
	stretches, err := s.stretchesOf(ctx, r, t)
	if err != nil {
		return err
	}
	var restored []int64
	var gone []model.Name
	for _, stretch := range stretches {
		switch err := s.restore(ctx, imp, stretch, t); {
		case errors.Is(err, errHistoryGone):
			gone = append(gone, stretch.Name)
		case err != nil:
			return err
		default:
			restored = append(restored, stretch.ID)
		}
	}
	if len(gone) > 0 && (!r.Partial || len(restored) == 0) {
		return historyGone(gone)
	}
	if len(gone) > 0 {
		t.Warn("history_left_out", "these namespaces are left as they are, because retention has removed their history: %s", listed(gone))
	}
	if len(stretches) == 0 {
		t.Warn("nothing_since", "none of the chosen namespaces has changed since then")
	}
	return s.warnOfStraddlers(ctx, r, restored, t)
}

// stretchesOf returns the chosen namespaces that have changed, each with the revision to go back to.
func (s *Service) stretchesOf(ctx context.Context, r events.Restoration, t *plan.Table) ([]store.Stretch, error) {
	if r.Revision > 0 {
		ns, err := s.Store.Namespace(ctx, model.Name{App: r.App, Env: r.Env})
		if err != nil || ns.Revision == r.Revision {
			return nil, err
		}
		return []store.Stretch{{Namespace: *ns, From: r.Revision}}, nil
	}
	moment, err := time.Parse(time.RFC3339, r.To)
	if err != nil {
		return nil, err
	}
	changed, err := s.Store.ChangedSince(ctx, moment)
	within := t.Operator.ReadableAmong(r.App, r.Env)
	return slices.DeleteFunc(changed, func(c store.Stretch) bool { return !within(c.Name) }), err
}

var errHistoryGone = errors.New("the namespace's history is gone")

// restore adds the rows of one namespace. With errHistoryGone, it has added none.
func (s *Service) restore(ctx context.Context, imp *store.Import, in store.Stretch, t *plan.Table) error {
	var keys []string
	held := 0
	defer func() { t.Memory.Return(held) }()
	err := s.Store.KeysWritten(ctx, in, func(key string) error {
		const header = 16
		keys, held = append(keys, key), held+len(key)+header
		return t.Memory.Take(len(key) + header)
	})
	if errors.Is(err, model.ErrBelowFloor) || errors.Is(err, model.ErrSkipped) {
		return errHistoryGone
	} else if err != nil {
		return err
	}
	if err := s.include(ctx, imp, in.Namespace, t); err != nil {
		return err
	}
	slices.Sort(keys)
	return s.Store.Match(ctx, in.At(in.From), keys, func(at int, then *model.Item) error {
		if !then.Live() {
			then = &model.Item{Key: keys[at]}
		}
		return t.AddNext(model.Restore(in.Name, then))
	})
}

func historyGone(names []model.Name) error {
	refusal := &model.Refusal{}
	for _, name := range names[:min(len(names), events.Shown)] {
		refusal.Faults = append(refusal.Faults, model.Fault{
			Code: "history_gone", Params: []string{"namespace", name.String()},
			Message: fmt.Sprintf("the history of %s does not go back that far; choose a later point, or leave it out with --partial", name),
		})
	}
	return refusal
}

func listed(names []model.Name) model.Message {
	const most = 20
	var texts []string
	for _, name := range names[:min(len(names), most)] {
		texts = append(texts, name.String())
	}
	return model.Listed(texts, len(names)-len(texts))
}

// warnOfStraddlers says when the choice of namespaces undoes only a part of some import.
func (s *Service) warnOfStraddlers(ctx context.Context, r events.Restoration, restored []int64, t *plan.Table) error {
	if r.To == "" || len(restored) == 0 {
		return nil
	}
	moment, err := time.Parse(time.RFC3339, r.To)
	if err != nil {
		return err
	}
	n, err := s.Store.Straddlers(ctx, moment, restored)
	if n > 0 {
		t.Warn("restored_in_part", "some imports since then (%d) also changed namespaces outside this restore, and those changes stay", n)
	}
	return err
}
