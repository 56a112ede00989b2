package bus

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/segmentio/kafka-go"

	"github.com/sluice/sluice/internal/secret"
)

// The headers that a dead letter has beside the message's own.
const (
	deadPrefix      = "sluice-dead-"
	reasonHeader    = deadPrefix + "reason"
	topicHeader     = deadPrefix + "topic"
	partitionHeader = deadPrefix + "partition"
	offsetHeader    = deadPrefix + "offset"
	// droppedHeader holds the size of a payload that was too large to keep.
	droppedHeader = deadPrefix + "dropped-bytes"
)

// ErrNoDeadLetter means that an ID names no dead letter that Kafka still has.
var ErrNoDeadLetter = errors.New("no such dead letter")

// DeadLetter describes a message that could not be decoded. Its text comes from outside: escape it for display.
type DeadLetter struct {
	// ID is "partition-offset" in the dead-letter topic.
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Topic is where the message came from, without the prefix.
	Topic  string `json:"topic"`
	Reason string `json:"reason"`
	Key    string `json:"key"`
	// Size is the payload's, in bytes.
	Size int `json:"size"`
	// Dropped is true when the message was too large to keep, and so cannot be replayed.
	Dropped bool `json:"dropped,omitempty"`

	partition int
	offset    int64
}

func publishDeadLetter(to message.Publisher, keys *secret.Keys, topic string, msg *message.Message, reason string) error {
	publish := func(letter *message.Message) error {
		letter.Metadata[topicHeader] = topic
		letter.Metadata[reasonHeader] = reason
		if at := positionOf(msg); at != nil {
			letter.Metadata[partitionHeader] = strconv.Itoa(at.partition)
			letter.Metadata[offsetHeader] = strconv.FormatInt(at.offset, 10)
		}
		letter.SetContext(msg.Context())
		return to.Publish(DeadLetters, letter)
	}
	letter, err := sealLetter(keys, withoutDeadHeaders(msg))
	if err == nil {
		err = publish(letter)
	}
	if !errors.Is(err, ErrTooLarge) {
		return err
	}
	// A message that arrived compressed can be many times the size limit. Send only a note of its partition and offset.
	note := message.NewMessage("", nil)
	note.Metadata[KeyHeader] = truncate(msg.Metadata[KeyHeader])
	note.Metadata[droppedHeader] = strconv.Itoa(len(msg.Payload))
	return publish(note)
}

func withoutDeadHeaders(msg *message.Message) *message.Message {
	msg = msg.Copy()
	maps.DeleteFunc(msg.Metadata, func(name, _ string) bool { return strings.HasPrefix(name, deadPrefix) })
	return msg
}

// truncate bounds text that a sender can influence, and makes it valid UTF-8.
func truncate(text string) string {
	const limit = 1000
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(text, "\uFFFD"))
}

// DeadLetters lists the newest dead letters, newest first. Replaying one does not take it off the list;
// the topic's retention does.
func (k *Kafka) DeadLetters(ctx context.Context, limit int) ([]DeadLetter, error) {
	if limit < 1 {
		return nil, fmt.Errorf("the limit is %d; ask for at least 1 dead letter", limit)
	}
	var letters []DeadLetter
	err := k.retry(ctx, quickTries, func() error {
		letters = []DeadLetter{}
		first, end, err := k.bounds(ctx, DeadLetters)
		if err != nil {
			return err
		}
		for partition, end := range end {
			for next := max(first[partition], end-int64(limit)); next < end; {
				var records []kafka.Message
				if records, next, err = k.fetch(ctx, DeadLetters, partition, next); err != nil {
					return err
				}
				for _, record := range records {
					letters = append(letters, describe(record))
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list dead letters: %w", err)
	}
	slices.SortFunc(letters, func(a, b DeadLetter) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.partition, a.partition), cmp.Compare(b.offset, a.offset))
	})
	return letters[:min(limit, len(letters))], nil
}

func describe(record kafka.Message) DeadLetter {
	headers := fromRecord(record).Metadata
	letter := DeadLetter{
		ID: fmt.Sprintf("%d-%d", record.Partition, record.Offset), Time: record.Time,
		Topic: truncate(headers[topicHeader]), Reason: truncate(headers[reasonHeader]), Key: truncate(headers[KeyHeader]),
		Size: len(record.Value), partition: record.Partition, offset: record.Offset,
	}
	if size, err := strconv.Atoi(headers[sealedHeader]); err == nil {
		letter.Size = size
	}
	if size, err := strconv.Atoi(headers[droppedHeader]); err == nil {
		letter.Size = size
		letter.Dropped = true
	}
	return letter
}

// Replay sends a dead letter back to the end of its topic, with its key and its own headers.
func (k *Kafka) Replay(ctx context.Context, id string, keys *secret.Keys) error {
	letter, err := k.deadLetter(ctx, id)
	if err != nil {
		return err
	}
	topic := letter.Metadata[topicHeader]
	if topic == DeadLetters || !slices.Contains(topics, topic) {
		return fmt.Errorf("dead letter %s names no topic of Sluice's to go back to", id)
	}
	if letter.Metadata[droppedHeader] != "" {
		return fmt.Errorf("dead letter %s was too large to keep; have its sender send it again "+
			"(the original is at partition %q, offset %q of %s)",
			id, truncate(letter.Metadata[partitionHeader]), truncate(letter.Metadata[offsetHeader]), k.name(topic))
	}
	original, err := openLetter(keys, letter)
	if err != nil {
		return fmt.Errorf("open dead letter %s: %w", id, err)
	}
	original.SetContext(ctx)
	return k.Publish(topic, original)
}

func (k *Kafka) deadLetter(ctx context.Context, id string) (*message.Message, error) {
	left, right, _ := strings.Cut(id, "-")
	partition, partitionErr := strconv.ParseUint(left, 10, 31)
	offset, offsetErr := strconv.ParseUint(right, 10, 63)
	if partitionErr != nil || offsetErr != nil {
		return nil, fmt.Errorf("%w: %q is not an ID from the list, such as 0-12", ErrNoDeadLetter, id)
	}
	var records []kafka.Message
	err := k.retry(ctx, quickTries, func() error {
		first, end, err := k.bounds(ctx, DeadLetters)
		p, o := int(partition), int64(offset)
		if err == nil && first[p] <= o && o < end[p] {
			records, _, err = k.fetch(ctx, DeadLetters, p, o)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read dead letter %s: %w", id, err)
	}
	if len(records) == 0 || records[0].Offset != int64(offset) {
		return nil, fmt.Errorf("%w: %s never existed or has expired; list them again", ErrNoDeadLetter, id)
	}
	return fromRecord(records[0]), nil
}

// sealedHeader marks a dead letter whose payload and headers are sealed together. It holds the payload's size.
const sealedHeader = deadPrefix + "sealed-bytes"

const letterPurpose = "dead letter"

// sealedLetter is what a sealed dead letter holds, in gob. Its fields may not be renamed.
type sealedLetter struct {
	Headers map[string]string
	Payload []byte
}

// sealLetter returns a message with all but its key sealed. Nobody knows what an undecodable message holds.
func sealLetter(keys *secret.Keys, msg *message.Message) (*message.Message, error) {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(sealedLetter{msg.Metadata, msg.Payload}); err != nil {
		return nil, err
	}
	payload, err := keys.Seal(letterPurpose, plain.Bytes())
	sealed := message.NewMessage(msg.UUID, payload)
	sealed.Metadata[sealedHeader] = strconv.Itoa(len(msg.Payload))
	if key, keyed := msg.Metadata[KeyHeader]; keyed {
		sealed.Metadata[KeyHeader] = key
	}
	return sealed, err
}

// openLetter returns the message that became a dead letter.
func openLetter(keys *secret.Keys, letter *message.Message) (*message.Message, error) {
	if letter.Metadata[sealedHeader] == "" {
		return withoutDeadHeaders(letter), nil
	}
	plain, err := keys.Open(letterPurpose, letter.Payload)
	if err != nil {
		return nil, err
	}
	var content sealedLetter
	if err := gob.NewDecoder(bytes.NewReader(plain)).Decode(&content); err != nil {
		return nil, err
	}
	original := message.NewMessage(letter.UUID, content.Payload)
	maps.Copy(original.Metadata, content.Headers)
	return original, nil
}
