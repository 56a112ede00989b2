package doctor

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/pkg/events"
)

// busLimit is the most that Sluice sends in one message, whatever a topic allows.
const busLimit = 1 << 20

func (in Installation) outbox(ctx context.Context, n *notes, backlog health.Backlog) {
	if q := backlog.Outbox; q.Depth > 0 && q.Oldest >= in.Limits.Work {
		in.stalledOutbox(ctx, n, q)
	}
	if backlog.FailingCallbacks > 0 {
		n.add(Warning, `Search the notifier's log for "callback will be tried again", which names the receiver and the cause.`,
			"callbacks that keep failing: %d", backlog.FailingCallbacks)
	}
	n.okIfEmpty("unsent events: %d; pending callbacks: %d", backlog.Outbox.Depth, backlog.Callbacks)
}

func (in Installation) stalledOutbox(ctx context.Context, n *notes, q health.Queue) {
	oldest, err := in.Store.Outbox(ctx, maxListed)
	if n.failed(err) || len(oldest) == 0 {
		return
	}
	judgeOutbox(n, oldest, q, in.topicLimits(ctx), in.serviceAdvice)
}

// topicLimits returns each max.message.bytes that is known, by the topic's name without the prefix.
func (in Installation) topicLimits(ctx context.Context) map[string]int {
	limits := map[string]int{}
	if in.Kafka == nil {
		return limits
	}
	report, _ := in.Kafka.Inspect(ctx) // a failure is the finding of the check on topics
	for _, t := range report.Topics {
		if t.MaxMessageBytes > 0 {
			limits[t.Name[len(in.Settings.Kafka.TopicPrefix):]] = t.MaxMessageBytes
		}
	}
	return limits
}

// judgeOutbox names the events that their topics cannot take, or else the oldest.
func judgeOutbox(n *notes, oldest []store.Notice, q health.Queue, limits map[string]int, advise func(string) string) {
	for _, notice := range oldest {
		limit, known := limits[notice.Topic]
		if !known || limit > busLimit {
			limit = busLimit
		}
		if size := len(notice.Key) + len(notice.Payload); size > limit {
			n.add(Problem, advise("Run a notifier of this release, which sends it in a reduced form. "+
				"If one is running, raise the topic's max.message.bytes."),
				"%s has %d bytes, and its topic takes %d; unsent events: %d", eventName(notice), size, limit, q.Depth)
		}
	}
	if len(n.findings) == 0 {
		n.add(Problem, advise("Check that a notifier is running and can reach Kafka, and search its log for "+oldest[0].Ref+". "+
			"Nothing is lost: it sends them in order once it can."),
			"%s has waited %s, so its readers are behind; unsent events: %d", eventName(oldest[0]), seconds(q.Oldest), q.Depth)
	}
}

func eventName(n store.Notice) string {
	if n.Topic == events.TopicConfigChanged {
		return fmt.Sprintf("the %s event of %s at revision %d", n.Topic, n.Namespace.Name, n.Namespace.Revision)
	}
	return fmt.Sprintf("the %s event of %s", n.Topic, n.Ref)
}
