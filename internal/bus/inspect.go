package bus

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
)

// Report describes Sluice's part of a Kafka cluster. Its names include the prefix.
type Report struct {
	Brokers int           `json:"brokers"`
	Topics  []TopicReport `json:"topics"`
	// Groups has an entry for each consumed topic that exists and has all its leaders.
	Groups []GroupReport `json:"groups"`
}

// GroupReport says how far one of Sluice's consumer groups is behind.
type GroupReport struct {
	Name    string `json:"name"`
	Topic   string `json:"topic"`
	Members int    `json:"members"`
	// Lag counts the messages past the committed offsets, which trail the handlers by about a second.
	Lag int64 `json:"lag"`
}

// Inspect reports on the topics and groups, and changes nothing.
func (k *Kafka) Inspect(ctx context.Context) (Report, error) {
	var report Report
	k.transport.CloseIdleConnections() // judge fresh metadata
	err := k.retry(ctx, quickTries, func() (err error) {
		report.Brokers, report.Topics, err = k.describeTopics(ctx, topics)
		return err
	})
	if err != nil {
		return Report{}, err
	}
	for i, topic := range topics {
		t := &report.Topics[i]
		if !t.Exists {
			t.Problems = []string{"it does not exist; check SLUICE_TOPIC_PREFIX, or start a service, which creates it"}
			continue
		}
		t.Problems = t.wrongSettings()
		if t.leaderless > 0 {
			t.Problems = append(t.Problems, fmt.Sprintf("%d of its partitions have no leader; bring their brokers back", t.leaderless))
		} else if groups[topic] != "" {
			group := GroupReport{Name: k.name(groups[topic]), Topic: t.Name}
			if err := k.retry(ctx, electionTries, func() error { return k.inspectGroup(ctx, topic, &group) }); err != nil {
				return Report{}, fmt.Errorf("group %s: %w", group.Name, err)
			}
			report.Groups = append(report.Groups, group)
		}
	}
	return report, nil
}

// describeTopics returns the number of live brokers, and a report without Problems for each topic, in order.
func (k *Kafka) describeTopics(ctx context.Context, topics []string) (int, []TopicReport, error) {
	cluster, err := k.client.Metadata(ctx, &kafka.MetadataRequest{Topics: k.names(topics)})
	if err != nil {
		return 0, nil, err
	}
	reports := make([]TopicReport, len(cluster.Topics))
	existing := map[string]*TopicReport{}
	request := &kafka.DescribeConfigsRequest{}
	for i, topic := range cluster.Topics {
		t := &reports[i]
		t.Name, t.topic = topic.Name, topics[i]
		if isMissingTopic(topic.Error) {
			continue
		} else if topic.Error != nil {
			return 0, nil, fmt.Errorf("topic %s: %w", topic.Name, topic.Error)
		}
		t.Exists = true
		t.Partitions = len(topic.Partitions)
		for _, partition := range topic.Partitions {
			// The fewest, because a reassignment gives a partition extra replicas for a while.
			if t.ReplicationFactor == 0 || len(partition.Replicas) < t.ReplicationFactor {
				t.ReplicationFactor = len(partition.Replicas)
			}
			if partition.Leader.Host == "" {
				t.leaderless++
			}
		}
		existing[t.Name] = t
		request.Resources = append(request.Resources, kafka.DescribeConfigRequestResource{
			ResourceType: kafka.ResourceTypeTopic,
			ResourceName: t.Name,
			ConfigNames:  append([]string{uncleanElection}, checkedSettings...),
		})
	}
	if len(existing) == 0 {
		return len(cluster.Brokers), reports, nil
	}

	settings, err := k.client.DescribeConfigs(ctx, request)
	if err != nil {
		return 0, nil, err
	}
	for _, resource := range settings.Resources {
		t := existing[resource.ResourceName]
		if isMissingTopic(resource.Error) { // so new, or so newly deleted, that the brokers disagree
			*t = TopicReport{Name: t.Name}
			continue
		}
		if err := t.readSettings(resource); err != nil {
			return 0, nil, fmt.Errorf("settings of topic %s: %w", t.Name, err)
		}
	}
	return len(cluster.Brokers), reports, nil
}

func (k *Kafka) inspectGroup(ctx context.Context, topic string, group *GroupReport) error {
	first, end, err := k.bounds(ctx, topic)
	if err != nil {
		return err
	}
	committed, err := k.client.OffsetFetch(ctx, &kafka.OffsetFetchRequest{
		GroupID: group.Name,
		Topics:  map[string][]int{group.Topic: slices.Collect(maps.Keys(end))},
	})
	if err != nil {
		return err
	} else if committed.Error != nil {
		return committed.Error
	}
	group.Lag = 0
	for _, p := range committed.Topics[group.Topic] {
		if p.Error != nil {
			return p.Error
		}
		next := p.CommittedOffset
		if next < first[p.Partition] || next > end[p.Partition] { // a member would start from the first
			next = first[p.Partition]
		}
		group.Lag += end[p.Partition] - next
	}

	described, err := k.client.DescribeGroups(ctx, &kafka.DescribeGroupsRequest{GroupIDs: []string{group.Name}})
	if err != nil {
		return err
	}
	for _, g := range described.Groups {
		if g.Error != nil {
			return g.Error
		}
		group.Members = len(g.Members)
	}
	return nil
}
