package bus

import (
	"context"
	"errors"
	"slices"

	"github.com/ThreeDotsLabs/watermill/message"
)

// The topics. Kafka's names for them, and for groups, start with KafkaConfig.TopicPrefix.
const (
	ImportRequested = "import-requested"
	ImportBatches   = "import-batches"
	ConfigChanged   = "config-changed"
	ImportCompleted = "import-completed"
	ImportProposed  = "import-proposed"
	ExportRequested = "export-requested"
	ExportCompleted = "export-completed"
	DeadLetters     = "dead-letters"
)

// topics are those that every installation has.
var topics = []string{
	ImportRequested, ImportBatches, ConfigChanged, ImportCompleted, ExportRequested, ExportCompleted, DeadLetters,
}

// allTopics adds the one that is made only when it is needed, so that a site that protects nothing need not allow it.
var allTopics = append(slices.Clone(topics), ImportProposed)

// groups names Sluice's own reader of each topic that has one.
var groups = map[string]string{ImportRequested: "ingest", ImportBatches: "applier", ExportRequested: "exporter"}

// KeyHeader is the metadata entry that holds a message's Kafka key, both ways. Messages with one key share
// a partition, the one that Java's producer would choose. Messages with none go to any partition.
const KeyHeader = "sluice-key"

var (
	// ErrMisconfigured marks a failure that lasts until somebody changes a setting or a credential.
	ErrMisconfigured = errors.New("misconfigured")
	// ErrTooLarge marks a message that its topic will never take. The limit is 1 MiB, with key and headers.
	ErrTooLarge = errors.New("message too large")
	// ErrRefused marks a message that the broker finds invalid, as one that validates schemas may.
	ErrRefused = errors.New("message refused")

	errClosed = errors.New("the bus is closed")
)

// Bus is what a service knows of Kafka, or of its stand-in.
type Bus interface {
	// Publish gives up when the first message's context ends, or when a write goes unacknowledged for
	// publishTimeout. After an error, any of the messages may have been sent. Close ends subscriptions too.
	message.Publisher

	// Subscriber reads as a member of the group. A message that is nacked comes again within two seconds,
	// and holds up its partition until it is acked.
	Subscriber(group string) message.Subscriber

	// Ping tells whether import batches could be sent now. It is cheap, and fails quickly.
	Ping(ctx context.Context) error
}
