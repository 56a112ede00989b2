package notifier

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/followers"
)

// SpringBus is where Spring Cloud Bus's events go. The zero value sends none.
type SpringBus struct {
	Publisher message.Publisher
	Topic     string
}

func (b SpringBus) on() bool { return b.Publisher != nil }

// refreshEvent is Spring Cloud Bus's RefreshRemoteApplicationEvent.
type refreshEvent struct {
	Type        string `json:"type"`
	ID          string `json:"id"`
	Timestamp   int64  `json:"timestamp"`
	Origin      string `json:"originService"`
	Destination string `json:"destinationService"`
}

// encodeRefresh gives a repeat the same bytes.
func encodeRefresh(n store.Notice) ([]byte, error) {
	return json.Marshal(refreshEvent{
		Type:        "RefreshRemoteApplicationEvent",
		ID:          uuid.NewSHA1(uuid.NameSpaceURL, []byte("sluice:refresh/"+n.Ref+"/"+n.Key)).String(),
		Timestamp:   n.CreatedAt.UnixMilli(),
		Origin:      "sluice",
		Destination: destination(n.Key),
	})
}

// Bus's patterns have no escapes. A ? matches one character, so it comes closest to each that has a meaning.
var wildcards = strings.NewReplacer("*", "?", "{", "?", "}", "?")

// destination returns the pattern for the bus ids of an app's running copies. An id is the app's name and then parts
// separated by colons. It lists the profiles only in some set-ups, so the pattern cannot be narrowed to an env.
// Bus matches case exactly, and a pattern cannot ask it not to.
func destination(app string) string {
	if app == model.SharedApp {
		return "**"
	}
	return wildcards.Replace(app) + ":**"
}

// sentThenRefresh takes notices out of the outbox, and queues a refresh of every app that their namespaces reach.
func (s *Service) sentThenRefresh(ctx context.Context, sent []store.Notice) error {
	includes, err := s.Store.Includes(ctx)
	if err != nil {
		return err
	}
	spelt, err := followers.Spelt(ctx, s.Store)
	if err != nil {
		return err
	}
	spellings := map[string][]string{}
	for _, f := range spelt {
		for _, app := range f.Stack.Apps {
			spellings[app] = append(spellings[app], f.Spellings...)
		}
	}
	return s.Store.SentThenRefresh(ctx, sent, func(name model.Name) []string {
		reach := includes.Reach(name)
		if reach.Shared {
			return []string{model.SharedApp}
		}
		names := reach.Apps
		for _, app := range reach.Apps {
			names = append(names, spellings[app]...)
		}
		return names
	})
}

// dropRefreshes removes those that were queued before the setting was taken away, which nothing would ever send.
func (s *Service) dropRefreshes(ctx context.Context) {
	for {
		dropped, err := s.Store.DropRefreshes(ctx, noticesPerPass)
		if err != nil && ctx.Err() == nil {
			s.Log.Warn("could not look for unsent Spring refreshes", "error", err)
		}
		if err != nil || dropped == 0 {
			return
		}
		s.Log.Warn("unsent Spring refreshes were dropped, because springBus.topic is not set", "count", dropped)
	}
}
