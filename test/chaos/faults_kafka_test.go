//go:build stack

package chaos

import (
	"math/rand/v2"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"

	sluicebus "github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/test/stacktest"
)

func kafkaFaults() []fault {
	return []fault{
		whileStaging("lose a leader", "kafka", func(p *production) {
			topics := []string{sluicebus.ImportBatches, sluicebus.ConfigChanged, sluicebus.ImportRequested}
			p.loseBroker("a leader", func() (int, error) { return p.kafka.leader(topics[rand.IntN(len(topics))]) })
		}),
		whileStaging("lose a coordinator", "kafka", func(p *production) {
			groups := []string{node.Ingest, node.Applier, node.Exporter}
			p.loseBroker("a coordinator", func() (int, error) { return p.kafka.coordinator(groups[rand.IntN(len(groups))]) })
		}),
		whileStaging("freeze a broker", "kafka", func(p *production) {
			broker := p.brokers[rand.IntN(len(p.brokers))].Process(stacktest.KafkaServer)
			assert.NoError(p.t, broker.Signal(syscall.SIGSTOP))
			time.Sleep(silence)
			assert.NoError(p.t, broker.Signal(syscall.SIGCONT))
			p.startBrokers()
		}),
		whileStaging("restart a broker", "kafka", func(p *production) {
			p.brokers[rand.IntN(len(p.brokers))].Stop(stacktest.KafkaServer)
			p.startBrokers()
		}),
		{"partition kafka", []string{"kafka"}, (*production).partitionBrokers},
		whileStaging("fill a broker's disk", "kafka", func(p *production) {
			broker := p.brokers[rand.IntN(len(p.brokers))]
			p.fillDisk(broker.Data(stacktest.KafkaServer), func() string { return broker.Log(stacktest.KafkaServer) })
			broker.Kill(stacktest.KafkaServer) // unless it has given up already
			p.startBrokers()
		}),
		whileStaging("crash kafka", "kafka", func(p *production) {
			for _, broker := range p.brokers {
				broker.Kill(stacktest.KafkaServer)
			}
			p.startBrokers()
		}),
	}
}

// loseBroker kills the broker that has some role, and brings it back only after the others have had to do without it.
func (p *production) loseBroker(role string, find func() (number int, err error)) {
	var number int
	p.await("a broker that is "+role, func() bool {
		var err error
		number, err = find()
		return err == nil && number > 0
	})
	p.brokers[max(number, 1)-1].Kill(stacktest.KafkaServer)
	p.outlast(role, time.Now())
	p.startBrokers()
}

// partitionBrokers cuts one broker off from the controllers and from its followers. Sluice can still reach it, and it
// goes on believing that it leads its partitions.
func (p *production) partitionBrokers() {
	p.blackHole(func() {
		p.await("the others to give the broker up", func() bool { return p.kafka.brokersKnown() == len(p.brokers)-1 })
	}, p.aroundBroker[rand.IntN(len(p.brokers))]...)
	p.startBrokers()
}

// startBrokers starts those that are down, and waits until all have caught up.
func (p *production) startBrokers() {
	var starting sync.WaitGroup
	for _, broker := range p.brokers {
		starting.Go(func() { broker.Start(stacktest.KafkaServer) })
	}
	starting.Wait()
	p.await("the brokers to be in sync", p.kafka.inSync)
}
