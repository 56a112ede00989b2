package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Restoration makes a row for each key that has been written since a revision, or a time that is not an age. It reads no other key.
type Restoration events.Restoration

func (Restoration) name() string { return "restoration" }

func (asked Restoration) read(ctx context.Context, r *reading) error {
	ranges, err := r.rangesOf(ctx, asked)
	if err != nil {
		return err
	}
	var restored []int64
	var gone []model.Name
	named := model.Sample{Most: 20}
	for _, changed := range ranges {
		switch err := r.restore(ctx, changed); {
		case errors.Is(err, errHistoryGone):
			gone = append(gone, changed.Name)
			named.Add("%s", changed.Name)
		case err != nil:
			return err
		default:
			restored = append(restored, changed.ID)
		}
	}
	if len(gone) > 0 && (!asked.Partial || len(restored) == 0) {
		return historyGone(gone)
	}
	if len(gone) > 0 {
		r.table.Warn("history_left_out", "these namespaces are left as they are, because retention has removed their history: {namespaces}",
			"namespaces", named)
	}
	if len(ranges) == 0 {
		r.table.Warn("nothing_since", "none of the chosen namespaces has changed since then")
	}
	return r.warnOfPartlyUndone(ctx, asked, restored)
}

// rangesOf returns the chosen namespaces that have changed, each with the revision to go back to.
func (r *reading) rangesOf(ctx context.Context, asked Restoration) ([]store.RevisionRange, error) {
	if asked.Revision > 0 {
		ns, err := r.Store.Namespace(ctx, model.Name{App: asked.App, Env: asked.Env})
		if err != nil || ns.Revision == asked.Revision {
			return nil, err
		}
		return []store.RevisionRange{{Namespace: *ns, From: asked.Revision}}, nil
	}
	moment, err := time.Parse(time.RFC3339, asked.To)
	if err != nil {
		return nil, err
	}
	changed, err := r.Store.ChangedSince(ctx, moment)
	within := r.table.Operator.ReadableAmong(asked.App, asked.Env)
	return slices.DeleteFunc(changed, func(c store.RevisionRange) bool { return !within(c.Name) }), err
}

var errHistoryGone = errors.New("the namespace's history is gone")

// restore adds the rows of one namespace. With errHistoryGone, it has added none.
func (r *reading) restore(ctx context.Context, in store.RevisionRange) error {
	var keys []string
	held := 0
	defer func() { r.table.Memory.Return(held) }()
	err := r.Store.KeysWritten(ctx, in, func(key string) error {
		const header = 16
		keys, held = append(keys, key), held+len(key)+header
		return r.table.Memory.Take(len(key) + header)
	})
	if errors.Is(err, model.ErrBelowFloor) || errors.Is(err, model.ErrSkipped) {
		return errHistoryGone
	} else if err != nil {
		return err
	}
	if err := r.include(ctx, in.Namespace); err != nil {
		return err
	}
	slices.Sort(keys)
	return r.Store.Match(ctx, in.At(in.From), keys, func(at int, then *model.Item) error {
		if !then.Live() {
			then = &model.Item{Key: keys[at]}
		}
		return r.table.AddNext(model.Restore(in.Name, then))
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

// warnOfPartlyUndone says when the choice of namespaces undoes only a part of some import.
func (r *reading) warnOfPartlyUndone(ctx context.Context, asked Restoration, restored []int64) error {
	if asked.To == "" || len(restored) == 0 {
		return nil
	}
	moment, err := time.Parse(time.RFC3339, asked.To)
	if err != nil {
		return err
	}
	n, err := r.Store.ImportsReachingOutside(ctx, moment, restored)
	if n > 0 {
		r.table.Warn("restored_in_part",
			"some imports since then ({count}) also changed namespaces outside this restore, and those changes stay", "count", n)
	}
	return err
}
