package doctor

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// work checks what is waiting in the database.
func (in Installation) work(ctx context.Context) []Finding {
	var backlog health.Backlog
	if failure := check(ctx, "imports", func(ctx context.Context, n *notes) {
		var err error
		backlog, err = health.ReadBacklog(ctx, in.Store)
		n.failed(err)
	}); failure != nil {
		return failure
	}
	with := func(name string, body func(context.Context, *notes, health.Backlog)) []Finding {
		return check(ctx, name, func(ctx context.Context, n *notes) { body(ctx, n, backlog) })
	}
	return slices.Concat(
		with("imports", in.imports),
		with("outbox", in.outbox),
		with("tasks", in.tasks),
		check(ctx, "blobs", in.latestPlanExists),
	)
}

// serviceAdvice passes on advice about one service. The embedded default runs them all in one process, so it gets its own.
func (in Installation) serviceAdvice(advice string) string {
	if in.Settings.Embedded() {
		return "Start `sluice serve`, which finishes the work; if it is running, read its log."
	}
	return advice
}

var phaseAdvice = map[events.Phase]string{
	events.PhaseValidating: "Check that an ingest service is running, and search its log for the id.",
	events.PhaseWaiting:    "Check that an ingest service is running and can reach Kafka.",
	events.PhasePlanning:   "Check that an ingest service is running, and search its log for the id.",
	events.PhaseStaging:    "If the percentage does not rise, check that an applier and an ingest service are running and can reach Kafka.",
	events.PhaseSweeping:   "Check that an applier is running; it frees the namespaces once the staged rows are gone.",
}

func (in Installation) imports(ctx context.Context, n *notes, backlog health.Backlog) {
	lingering, err := in.Store.Lingering(ctx, in.Limits.Work, maxListed)
	if n.failed(err) {
		return
	}
	for _, imp := range lingering {
		standing, err := in.Store.Standing(ctx, &imp)
		if n.failed(err) {
			return
		}
		advice := in.serviceAdvice(phaseAdvice[imp.Phase])
		if standing.BlockedBy != "" {
			advice = "It waits for import " + standing.BlockedBy + "; see to that one first."
		} else if imp.Phase != events.PhaseSweeping {
			advice += " To give up: sluice cancel " + imp.ID
		}
		n.add(Warning, advice, "import %s by %s has been %s for %s, and is at %d%%",
			imp.ID, imp.Actor.Name, imp.Phase, seconds(imp.InPhaseFor()), view.Progress(&imp, standing))
	}
	unsettled := 0
	for _, q := range backlog.Phases {
		unsettled += q.Depth
	}
	if len(lingering) == maxListed && unsettled > maxListed {
		n.add(Warning, "List them all with: sluice imports", "%d imports in all have not settled", unsettled)
	}
	n.okIfEmpty("%d under way, and none in one phase for %s", unsettled, in.Limits.Work)
}

func (in Installation) tasks(_ context.Context, n *notes, backlog health.Backlog) {
	if q := backlog.Tasks; q.Depth > 0 && q.Oldest >= in.Limits.Work {
		advice := in.serviceAdvice("If `sluice exports` shows no progress, check that an exporter is running and read its log. " +
			"If all are busy, add one.")
		n.add(Warning, advice, "the oldest export task was accepted %s ago; unsettled tasks: %d", seconds(q.Oldest), q.Depth)
	}
	n.okIfEmpty("%d under way, and none for %s", backlog.Tasks.Depth, in.Limits.Work)
}

// latestPlanExists warns if the latest import's plan is missing, which suggests that ingest uses another blob store.
// Otherwise it adds no finding.
func (in Installation) latestPlanExists(ctx context.Context, n *notes) {
	latest, err := in.Store.Imports(ctx, store.ImportFilter{Audience: store.Everyone, Before: math.MaxInt64}, 100)
	if n.failed(err) {
		return
	}
	at := slices.IndexFunc(latest, func(imp model.Import) bool { return imp.Plan != "" })
	if at < 0 || in.Blobs == nil {
		return
	}
	imp := latest[at]
	if kept := in.Settings.Retention.Files; kept > 0 && imp.Phase == events.PhaseDone && imp.InPhaseFor() >= kept {
		return
	}
	// A store that cannot be read is blobStore's finding.
	if exists, err := in.Blobs.Exists(ctx, imp.Plan); err == nil && !exists {
		n.add(Warning, "Give every process the same SLUICE_BLOB_URL. After a restore, restore the blobs too.",
			"the plan of import %s is not in this blob store", imp.ID)
	}
}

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
