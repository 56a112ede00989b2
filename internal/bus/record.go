package bus

import (
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/segmentio/kafka-go"
)

// uuidHeader is where Watermill's other Kafka adapters keep a message's UUID. A foreign message has none.
const uuidHeader = "_watermill_message_uuid"

func toRecord(msg *message.Message) kafka.Message {
	record := kafka.Message{Value: msg.Payload}
	if key := msg.Metadata[KeyHeader]; key != "" {
		record.Key = []byte(key)
	}
	if msg.UUID != "" {
		record.Headers = append(record.Headers, kafka.Header{Key: uuidHeader, Value: []byte(msg.UUID)})
	}
	for _, name := range slices.Sorted(maps.Keys(msg.Metadata)) {
		if name != KeyHeader && name != uuidHeader {
			record.Headers = append(record.Headers, kafka.Header{Key: name, Value: []byte(msg.Metadata[name])})
		}
	}
	return record
}

// fromRecord keeps the last of headers that share a name.
func fromRecord(record kafka.Message) *message.Message {
	msg := message.NewMessage("", record.Value)
	for _, header := range record.Headers {
		switch header.Key {
		case uuidHeader:
			msg.UUID = string(header.Value)
		case KeyHeader: // a header cannot pose as the key
		default:
			msg.Metadata[header.Key] = string(header.Value)
		}
	}
	if len(record.Key) > 0 {
		msg.Metadata[KeyHeader] = string(record.Key)
	}
	return msg
}

// contentSize is a little under the record's size on the wire.
func contentSize(record kafka.Message) int {
	size := len(record.Key) + len(record.Value)
	for _, header := range record.Headers {
		size += len(header.Key) + len(header.Value)
	}
	return size
}

// A position is where Kafka keeps a message. It travels in the message's context, where no sender can set it.
type position struct {
	partition int
	offset    int64
	time      time.Time
	// following are the next records of the partition. The message's ack covers the first alsoHandled of them too.
	following   []kafka.Message
	alsoHandled int
}

func positionAt(record kafka.Message) *position {
	return &position{partition: record.Partition, offset: record.Offset, time: record.Time}
}

type positionKey struct{}

// positionOf is nil for a message of the in-memory bus.
func positionOf(msg *message.Message) *position {
	at, _ := msg.Context().Value(positionKey{}).(*position)
	return at
}

func (p *position) attr() slog.Attr {
	if p == nil {
		return slog.Attr{}
	}
	return slog.Group("", "partition", p.partition, "offset", p.offset)
}
