package bus

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"
)

// checkedSettings are the topic settings that Sluice asks a broker for.
var checkedSettings = []string{"cleanup.policy", "max.message.bytes", "min.insync.replicas", "retention.ms"}

// uncleanElection is asked for too. A broker that does not report it has no such elections.
const uncleanElection = "unclean.leader.election.enable"

// TopicReport is what Kafka says about one of Sluice's topics. A setting that the broker did not report is zero.
type TopicReport struct {
	Name              string `json:"name"`
	Exists            bool   `json:"exists"`
	Partitions        int    `json:"partitions"`
	ReplicationFactor int    `json:"replicationFactor"`
	MinInSyncReplicas int    `json:"minInSyncReplicas"`
	CleanupPolicy     string `json:"cleanupPolicy"`
	MaxMessageBytes   int    `json:"maxMessageBytes"`
	RetentionMillis   int64  `json:"retentionMillis"` // -1 is for ever
	// Problems and Warnings each say what is wrong and, after a semicolon, how to mend it. Only a problem stops a service.
	Problems []string `json:"problems,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	topic      string // without the prefix
	leaderless int
}

// Warning is one warning, and the topics that have it.
type Warning struct {
	Text   string
	Topics []string
}

// Warnings lists each of the topics' warnings once.
func Warnings(reports []TopicReport) (all []Warning) {
	for _, t := range reports {
		for _, text := range t.Warnings {
			at := slices.IndexFunc(all, func(w Warning) bool { return w.Text == text })
			if at < 0 {
				at = len(all)
				all = append(all, Warning{Text: text})
			}
			all[at].Topics = append(all[at].Topics, t.Name)
		}
	}
	return all
}

// readSettings takes a broker's answer. What it withholds is a warning, since the topic may well be sound.
func (t *TopicReport) readSettings(answer kafka.DescribeConfigResponseResource) error {
	if isAny(answer.Error, kafka.TopicAuthorizationFailed, kafka.ClusterAuthorizationFailed) {
		t.Warnings = append(t.Warnings,
			"this user may not read the settings, so they are not checked; allow it DescribeConfigs on the topics")
		return nil
	}
	if answer.Error != nil {
		return answer.Error
	}
	unreported := slices.Clone(checkedSettings)
	for _, entry := range answer.ConfigEntries {
		if t.readSetting(entry.ConfigName, entry.ConfigValue) {
			unreported = slices.DeleteFunc(unreported, func(name string) bool { return name == entry.ConfigName })
		}
	}
	if len(unreported) > 0 {
		t.Warnings = append(t.Warnings, "the broker does not report "+strings.Join(unreported, ", ")+
			"; check by other means that it keeps every acknowledged message (Redpanda needs no min.insync.replicas)")
	}
	if t.takesLess() && t.topic != ImportBatches {
		t.Warnings = append(t.Warnings, fmt.Sprintf(
			"max.message.bytes is %d, so larger messages are refused or reduced; set it to %d or more", t.MaxMessageBytes, maxMessageBytes))
	}
	return nil
}

// readSetting reports whether it understood the value.
func (t *TopicReport) readSetting(name, value string) bool {
	var err error
	switch name {
	case "cleanup.policy":
		t.CleanupPolicy = value
	case "max.message.bytes":
		t.MaxMessageBytes, err = strconv.Atoi(value)
	case "min.insync.replicas":
		t.MinInSyncReplicas, err = strconv.Atoi(value)
	case uncleanElection:
		if value == "true" {
			t.Warnings = append(t.Warnings, name+" is true, so a broker's failure can lose acknowledged messages; set it to false")
		}
	case "retention.ms":
		t.RetentionMillis, err = strconv.ParseInt(value, 10, 64)
	}
	return err == nil && value != ""
}

func (t TopicReport) takesLess() bool {
	return t.MaxMessageBytes != 0 && t.MaxMessageBytes < maxBatchBytes
}

// wrongSettings lists the settings with which Sluice refuses to use the topic.
func (t TopicReport) wrongSettings() []string {
	var wrong []string
	if t.CleanupPolicy != "" && t.CleanupPolicy != "delete" {
		wrong = append(wrong, fmt.Sprintf("cleanup.policy is %q, and compaction drops events; set it to delete", t.CleanupPolicy))
	}
	if t.takesLess() && t.topic == ImportBatches { // a batch has no reduced form
		wrong = append(wrong, fmt.Sprintf("max.message.bytes is %d; set it to %d or more", t.MaxMessageBytes, maxMessageBytes))
	}
	safe := minInSync(t.ReplicationFactor)
	if t.MinInSyncReplicas != 0 && t.MinInSyncReplicas < safe {
		wrong = append(wrong, fmt.Sprintf("min.insync.replicas is %d, so losing one broker can lose acknowledged messages; "+
			"set it to %d", t.MinInSyncReplicas, safe))
	} else if t.MinInSyncReplicas > t.ReplicationFactor {
		wrong = append(wrong, fmt.Sprintf("min.insync.replicas is %d, more than the replication factor of %d; set it to %d",
			t.MinInSyncReplicas, t.ReplicationFactor, safe))
	}
	return wrong
}

// minInSync asks for a second copy wherever one broker can be down and still leave two.
func minInSync(replicas int) int {
	if replicas >= 3 {
		return 2
	}
	return 1
}
