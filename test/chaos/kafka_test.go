//go:build stack

package chaos

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
)

const prefix = "sluice."

// directKafka reaches the brokers past the proxies.
type directKafka struct {
	*rig
	addresses []string
	// recorded holds the next offset of each watched partition.
	recorded map[partition]*atomic.Int64
}

type partition struct {
	topic string
	id    int
}

// anyBroker may be one that is down, so callers try again.
func (k *directKafka) anyBroker() string { return k.addresses[rand.IntN(len(k.addresses))] }

// call lends a client that has no cached connections or metadata.
func (k *directKafka) call(use func(*kafka.Client) error) error {
	transport := &kafka.Transport{}
	defer transport.CloseIdleConnections()
	return use(&kafka.Client{Addr: kafka.TCP(k.anyBroker()), Transport: transport, Timeout: callTimeout})
}

// withLeader lends a connection to a partition.
func (k *directKafka) withLeader(p partition, use func(*kafka.Conn) error) error {
	ctx, cancel := context.WithTimeout(k.t.Context(), callTimeout)
	defer cancel()
	conn, err := kafka.DialLeader(ctx, "tcp", k.anyBroker(), prefix+p.topic, p.id)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(callTimeout)); err != nil {
		return err
	}
	return use(conn)
}

func (k *directKafka) send(_ context.Context, topic, source, id string, data any) error {
	event, err := events.New(topic, source, id, time.Now(), data)
	if err != nil {
		return err
	}
	message := kafka.Message{Key: []byte(source)}
	if message.Value, err = json.Marshal(event); err != nil {
		return err
	}
	return k.write(partition{topic, kafka.Murmur2Balancer{}.Balance(message, 0, 1, 2)}, message)
}

func (k *directKafka) sendGarbage(key string, id int) error {
	return k.write(partition{events.TopicImportRequested, id}, kafka.Message{Key: []byte(key), Value: []byte("{" + canary)})
}

func (k *directKafka) write(to partition, message kafka.Message) error {
	return k.withLeader(to, func(conn *kafka.Conn) error {
		_, err := conn.WriteMessages(message)
		return err
	})
}

// watch records every event that Sluice writes.
func (k *directKafka) watch() {
	k.recorded = map[partition]*atomic.Int64{}
	for topic, record := range map[string]func(kafka.Message){
		events.TopicConfigChanged:   k.recordAnnouncement,
		events.TopicImportCompleted: k.recordCompletion,
		events.TopicExportCompleted: k.recordCompletion,
		events.TopicDeadLetters:     func(m kafka.Message) { k.record(func() { k.h.DeadLetters = append(k.h.DeadLetters, string(m.Key)) }) },
	} {
		for id := range partitions {
			p, next := partition{topic, id}, new(atomic.Int64)
			k.recorded[p] = next
			k.watchers.Go(func() {
				for loop.Sleep(k.watching, 200*time.Millisecond, nil) {
					_ = k.withLeader(p, func(conn *kafka.Conn) error { return k.readFrom(conn, next, record) }) // the broker will be back
				}
			})
		}
	}
}

func (k *directKafka) readFrom(conn *kafka.Conn, next *atomic.Int64, record func(kafka.Message)) error {
	for k.watching.Err() == nil {
		if _, err := conn.Seek(next.Load(), kafka.SeekAbsolute|kafka.SeekDontCheck); err != nil {
			return err
		}
		if err := conn.SetDeadline(time.Now().Add(callTimeout)); err != nil {
			return err
		}
		batch := conn.ReadBatchWith(kafka.ReadBatchConfig{MinBytes: 1, MaxBytes: 1 << 20, MaxWait: time.Second})
		for m, err := batch.ReadMessage(); err == nil; m, err = batch.ReadMessage() {
			k.watchFor("the topic "+m.Topic, m.Value)
			record(m)
			next.Store(m.Offset + 1)
		}
		if err := batch.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (k *directKafka) decode(m kafka.Message, data any) events.Envelope {
	event, err := events.Decode(nil, m.Value)
	if assert.NoError(k.t, err) {
		assert.NoError(k.t, json.Unmarshal(event.Data, data))
	}
	return event
}

func (k *directKafka) recordAnnouncement(m kafka.Message) {
	var a history.Announcement
	a.EventID = k.decode(m, &a.ConfigChanged).ID
	k.await("the database", func() (ok bool) {
		a.Readable, ok = k.number("SELECT revision FROM namespaces WHERE app = ? AND env = ?", a.App, a.Env)
		return ok
	})
	ns := a.App + "/" + a.Env
	k.learn(ns, a.Revision)
	k.record(func() {
		k.h.Announcements, k.announced[ns] = append(k.h.Announcements, a), max(k.announced[ns], a.Revision)
	})
}

func (k *directKafka) recordCompletion(m kafka.Message) {
	var data ending
	event := k.decode(m, &data)
	k.record(func() {
		if k.h.Completions = append(k.h.Completions, history.Completion{ID: event.Subject, Status: data.Status}); data.Request != nil {
			k.completed[data.Request.ID] = true
		}
	})
}

func (k *directKafka) end(p partition) (offset int64, err error) {
	err = k.withLeader(p, func(conn *kafka.Conn) error { offset, err = conn.ReadLastOffset(); return err })
	return offset, err
}

func (k *directKafka) caughtUp() bool {
	for p, next := range k.recorded {
		if end, err := k.end(p); err != nil || next.Load() < end {
			return false
		}
	}
	return k.backlog("ingest", events.TopicImportRequested) == 0 && k.backlog("exporter", events.TopicExportRequested) == 0
}
