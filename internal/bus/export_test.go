//go:build stack

package bus

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"net"
	"syscall"

	"github.com/ThreeDotsLabs/watermill/message"
)

// SeeAllTopics lets a bus that has not been used yet reach topics other than Sluice's own.
func (k *Kafka) SeeAllTopics() { k.transport.MetadataTopics = nil }

// EnsureTopic makes such a topic.
func (k *Kafka) EnsureTopic(ctx context.Context, topic string) error {
	return k.retry(ctx, electionTries, func() error { return k.ensure(ctx, []string{topic}) })
}

// PartitionOf tells where a consumed message came from.
func PartitionOf(msg *message.Message) int { return positionOf(msg).partition }

// Garble misspells a word in every request of a bus that has not been used yet. A broker then reports
// no setting of that name, as one that lacks the setting does.
func (k *Kafka) Garble(word string) {
	dial := k.transport.Dial
	k.transport.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return garbler{conn, []byte(word)}, err
	}
}

type garbler struct {
	net.Conn
	word []byte
}

func (g garbler) Write(p []byte) (int, error) {
	return g.Conn.Write(bytes.ReplaceAll(p, g.word, bytes.ToUpper(g.word)))
}

// PoseAsEventHubs has a bus that has not been used yet take its broker for Event Hubs, whose connections close on a
// large request. timeouts gets the milliseconds that each write gives the broker.
func (k *Kafka) PoseAsEventHubs(timeouts chan<- int32) {
	k.writes = KafkaConfig{Brokers: []string{"shop.servicebus.windows.net:9093"}}.writeLimits()
	dial := k.transport.Dial
	k.transport.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return &eventHub{Conn: conn, timeouts: timeouts}, err
	}
}

type eventHub struct {
	net.Conn
	timeouts chan<- int32
	// left is how much of a request is yet to be written.
	left int
}

func (e *eventHub) Write(p []byte) (int, error) {
	if e.left == 0 {
		if e.left = 4 + int(binary.BigEndian.Uint32(p)); e.left > 1_046_528 {
			return 0, errors.Join(syscall.ECONNRESET, e.Close())
		}
		// In a write, the timeout follows the client's id, a null transaction id and acks of -1.
		if _, rest, isWrite := bytes.Cut(p, []byte(clientID+"\xff\xff\xff\xff")); isWrite && binary.BigEndian.Uint16(p[4:]) == 0 {
			e.timeouts <- int32(binary.BigEndian.Uint32(rest))
		}
	}
	e.left -= len(p)
	return e.Conn.Write(p)
}
