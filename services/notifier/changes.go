package notifier

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// A revision with more changes, or a larger event, is announced without its changes.
const (
	maxChanges    = 500
	maxEventBytes = 256 << 10
)

// readAhead returns a form that has read the small ones among some revisions in one statement.
func (s *Service) readAhead(ctx context.Context, notices []store.Notice) form {
	revisions := make([]model.Namespace, len(notices))
	for i, n := range notices {
		revisions[i] = n.Namespace
	}
	// Whatever this misses, or fails on, is read by itself.
	written, err := s.Store.WrittenByEach(ctx, revisions, maxChanges)
	return func(ctx context.Context, n store.Notice) ([]byte, error) {
		if items := written[n.Namespace.ID]; err == nil && items != nil {
			return encodeWith(n, items)
		}
		return s.configChanged(ctx, n)
	}
}

// configChanged builds a revision's event from its versions, which never change, so a repeat is identical.
func (s *Service) configChanged(ctx context.Context, n store.Notice) ([]byte, error) {
	var items []model.Item
	bytes := 0
	err := s.Store.Written(ctx, n.Namespace, "", func(item *model.Item) bool {
		items = append(items, *item)
		bytes += len(item.Value)
		return len(items) <= maxChanges && bytes <= maxEventBytes
	})
	if err != nil && !errors.Is(err, model.ErrBelowFloor) {
		return nil, err
	}
	if err != nil || len(items) > maxChanges {
		return encode(n, nil)
	}
	return encodeWith(n, items)
}

// encodeWith includes all that a revision wrote, unless that is secret or too large.
func encodeWith(n store.Notice, items []model.Item) ([]byte, error) {
	if changes := publicChanges(items); changes != nil {
		if payload, err := encode(n, changes); err != nil || len(payload) <= maxEventBytes {
			return payload, err
		}
	}
	return encode(n, nil)
}

// publicChanges returns nil if the items hold a secret value or are plainly too large.
func publicChanges(items []model.Item) []events.Change {
	changes, size := make([]events.Change, len(items)), 0
	for i, item := range items {
		size += len(item.Value)
		if size > maxEventBytes || (secret.Facts{Flagged: item.Secret}.Secret() && !item.Deleted) {
			return nil
		}
		if item.Deleted {
			changes[i] = events.Change{Key: item.Key, Action: events.ActionDelete}
		} else {
			changes[i] = events.Change{Key: item.Key, Action: events.ActionSet, Value: &items[i].Value, HotReload: item.HotReload}
		}
	}
	return changes
}

func encode(n store.Notice, changes []events.Change) ([]byte, error) {
	ns := n.Namespace
	id := fmt.Sprintf("%s/%s@%d", n.Ref, ns.Name, ns.Revision)
	event, err := events.New(events.TopicConfigChanged, events.Source, id, n.CreatedAt, events.ConfigChanged{
		NamespaceRef: view.Namespace(ns),
		ImportID:     n.Ref, ChangesIncluded: changes != nil, Changes: append([]events.Change{}, changes...),
	})
	if err != nil {
		return nil, err
	}
	event.Subject, event.TraceParent = ns.String(), n.TraceParent
	return json.Marshal(event)
}
