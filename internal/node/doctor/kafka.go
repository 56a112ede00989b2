package doctor

import (
	"context"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/bus"
)

// highLag is far more than the send window lets imports put on their topic.
const highLag = 1000

func (in Installation) kafka(ctx context.Context) []Finding {
	if in.Kafka == nil {
		return nil
	}
	var report bus.Report
	found := check(ctx, "topics", func(ctx context.Context, n *notes) {
		var err error
		if report, err = in.Kafka.Inspect(ctx); err != nil {
			n.add(Problem, "Check SLUICE_KAFKA_BROKERS, the TLS and SASL settings, "+
				"and that the account may describe Sluice's topics and groups.",
				"Kafka cannot be inspected: %v", err)
			return
		}
		judgeTopics(n, report)
	})
	return append(found, check(ctx, "lag", func(_ context.Context, n *notes) { judgeGroups(n, report.Groups) })...)
}

func judgeTopics(n *notes, report bus.Report) {
	var missing []string
	for _, t := range report.Topics {
		if !t.Exists {
			missing = append(missing, t.Name)
			continue
		}
		for _, problem := range t.Problems {
			fault, fix, _ := strings.Cut(problem, "; ")
			n.add(Problem, asAdvice(fix), "topic %s: %s", t.Name, fault)
		}
		if t.ReplicationFactor < min(3, report.Brokers) {
			n.add(Warning, "Give it more replicas with kafka-reassign-partitions.",
				"topic %s has a replication factor of %d on %d brokers", t.Name, t.ReplicationFactor, report.Brokers)
		}
		if t.RetentionMillis > 0 && t.RetentionMillis < (24*time.Hour).Milliseconds() {
			n.add(Warning, "Set its retention.ms to a day or more.",
				"topic %s keeps messages for only %s, so a reader that is down for longer misses some",
				t.Name, time.Duration(t.RetentionMillis)*time.Millisecond)
		}
	}
	for _, w := range bus.Warnings(report.Topics) {
		fault, fix, _ := strings.Cut(w.Text, "; ")
		n.add(Warning, asAdvice(fix), "%s: %s", strings.Join(w.Topics, ", "), fault)
	}
	if missing != nil {
		n.add(Problem, "Check SLUICE_TOPIC_PREFIX, or start a service, which creates them.",
			"these topics do not exist: %s", strings.Join(missing, ", "))
	}
	n.okIfEmpty("all %d exist, with safe settings; brokers: %d", len(report.Topics), report.Brokers)
}

func judgeGroups(n *notes, groups []bus.GroupReport) {
	for _, g := range groups {
		const start = "Start the service that the group is named after. If it is running, its log says why it cannot join."
		switch {
		case g.Members == 0 && g.Lag > 0:
			n.add(Problem, start, "nobody in group %s reads %s; lag: %d", g.Name, g.Topic, g.Lag)
		case g.Members == 0:
			n.add(Warning, start, "nobody in group %s reads %s; nothing is waiting yet", g.Name, g.Topic)
		case g.Lag >= highLag:
			n.add(Warning, "If it does not fall, read that service's log for a message that keeps failing, or add a replica.",
				"group %s is %d messages behind on %s", g.Name, g.Lag, g.Topic)
		default:
			n.add(OK, "", "group %s: members %d, lag %d", g.Name, g.Members, g.Lag)
		}
	}
}

// asAdvice turns the second half of an error, which says what to do, into advice.
func asAdvice(fix string) string {
	if fix == "" {
		return "Correct it, then run doctor again."
	}
	return strings.ToUpper(fix[:1]) + fix[1:] + "."
}
