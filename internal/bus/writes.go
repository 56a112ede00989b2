package bus

import (
	"slices"
	"strings"
	"time"
)

// writeLimits are what a cluster asks of a write.
type writeLimits struct {
	// batchBytes is the most that goes in one, unless that is a single message. messageBytes is 0 if only a topic limits those.
	batchBytes, messageBytes int
	// attempt is how long one may take, of which kafka-go gives the broker half. whole covers the retries too.
	attempt, whole time.Duration
}

var (
	kafkaWrites = writeLimits{batchBytes: maxBatchBytes, attempt: requestTimeout, whole: publishTimeout}
	// Event Hubs closes the connection, with no error to go by, on a request over 1,046,528 bytes, and wants a timeout over 20 s.
	eventHubsWrites = writeLimits{batchBytes: 1_040_000, messageBytes: 1_040_000, attempt: 50 * time.Second, whole: time.Minute}
)

func (c KafkaConfig) writeLimits() writeLimits {
	// Its users all log in under one name, or else reach it under Azure's.
	isEventHubs := func(broker string) bool { return strings.Contains(strings.ToLower(broker), ".servicebus.") }
	if c.Username == "$ConnectionString" || slices.ContainsFunc(c.Brokers, isEventHubs) {
		return eventHubsWrites
	}
	return kafkaWrites
}
