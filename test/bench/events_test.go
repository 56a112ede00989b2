//go:build bench

package bench

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

// A stream is one-row imports over 50 namespaces, sent a burst at a time.
type stream struct {
	senders, count, burst int
	every                 time.Duration
}

// send returns the time until the consumer has every change.
func (s *sluice) send(round string, stream stream) time.Duration {
	s.mu.Lock()
	s.delays = nil
	s.mu.Unlock()
	start := time.Now()
	for first := 0; first < stream.count; first += stream.burst {
		time.Sleep(time.Until(start.Add(time.Duration(first/stream.burst) * stream.every)))
		var burst []*message.Message
		for i := first; i < first+stream.burst; i++ {
			source := fmt.Sprint("erp", i%stream.senders)
			m := message.NewMessage("", fmt.Appendf(nil, `{"specversion":"1.0","type":"sluice.import-requested.v1","id":"%s-%d",
				"data":{"items":[{"app":"app%d","env":"prod","key":"k","value":"%[1]s-%[2]d"}]},"source":%[4]q}`, round, i, i%50, source))
			m.Metadata[bus.KeyHeader] = source
			burst = append(burst, m)
		}
		require.NoError(s.t, s.kafka.Publish(bus.ImportRequested, burst...))
	}
	require.True(s.t, wait.Within(10*time.Minute, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.delays) >= stream.count
	}), "still waiting until every event has come")
	return time.Since(start)
}

func TestEvents(t *testing.T) {
	s, got := startSluice(t), newSamples(t)
	s.send("warm-up", stream{senders: 10, count: 300, burst: 1})
	s.send("gentle", stream{senders: 10, count: 200, burst: 1, every: 50 * time.Millisecond})
	gentle := quantile(s.delays, 0.99)
	got.add("Commit to event at 20 imports a second, p99", gentle, "ms")
	atMost("Commit to event, p99 ms", gentle, 100)

	// Each is offered about twice what it can take or more, for some seconds, so that the figure is what it sustains.
	const from = "One-row import events, senders: "
	for round := range *repeats {
		for _, senders := range []int{1, 10} {
			name, id := fmt.Sprint(from, senders), fmt.Sprint(senders, "-", round)
			got.add(name, 10_000/s.send(id, stream{senders, 10_000, 50, 10 * time.Millisecond}).Seconds(), "a second")
			got.add(name+"; commit to event, p99", quantile(s.delays, 0.99), "ms")
		}
	}
	atLeast("One-row events: ten senders' rate over one sender's", got.ratio(from+"10", from+"1"), 1)
}

// edit is the time from the request to the event.
func (s *sluice) edit(value int) time.Duration {
	start := time.Now()
	item, err := s.api.Set(s.t.Context(), "edited", "prod", "k", events.Edit{Value: fmt.Sprint(value)}, client.AnyVersion)
	require.NoError(s.t, err)
	return s.lastEvent(item.ImportID, 1).Sub(start)
}

func TestEditToEvent(t *testing.T) {
	const name = "One edit, from request to event"
	s, got := startSluice(t), newSamples(t)
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 201 {
		// An uneven pause keeps the edits from falling in step with a poll.
		time.Sleep(time.Duration(random.IntN(50)) * time.Millisecond)
		got.add(name, 1000*s.edit(i).Seconds(), "ms")
	}
	atMost(name+", p50 ms", got.median(name), 15)
}
