//go:build stack

package bus

import (
	"bytes"
	"context"
	"net"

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
