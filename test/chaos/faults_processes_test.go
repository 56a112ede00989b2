//go:build stack

package chaos

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"

	sluicebus "github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/test/internal/cluster"
)

func processFaults() (all []fault) {
	for _, service := range services {
		all = append(all,
			fault{"kill " + service, []string{service}, func(p *production) { p.kill(service) }},
			fault{"terminate " + service, []string{service}, func(p *production) { restart(p.busy(service)) }},
			fault{"freeze " + service, []string{service, frozen}, func(p *production) { p.freeze(service) }},
		)
	}
	for _, at := range crashPoints {
		all = append(all, fault{"crash " + at.point, []string{at.service}, func(p *production) { p.crash(at.service, at.point) }})
	}
	for service, topic := range map[string]string{
		node.Ingest: sluicebus.ImportRequested, node.Applier: sluicebus.ImportBatches, node.Exporter: sluicebus.ExportRequested,
	} {
		all = append(all, fault{"rewind " + service, []string{service}, func(p *production) {
			p.without(service, "the offsets to be rewound", func() error { return p.kafka.rewind(service, topic) })
		}})
	}
	return append(all,
		// Ingest publishes a small event only when no import is ahead of it, so the appliers must be left to work.
		fault{"crash " + crash.AfterSmallPublish, []string{node.Ingest, node.Applier}, func(p *production) {
			p.crash(node.Ingest, crash.AfterSmallPublish)
		}},
		fault{"empty the batch topic", []string{node.Applier, "kafka"}, (*production).emptyBatches},
		fault{"freeze a sweeper", []string{node.Applier, frozen}, (*production).freezeSweeper},
		fault{"rebalance the appliers", []string{node.Applier}, (*production).rebalance},
	)
}

// busy returns one of a service's processes, at a moment when the service has work.
func (p *production) busy(service string) *cluster.Process {
	switch service {
	case node.Notifier:
		return slices.MaxFunc(p.processes[service], func(a, b *cluster.Process) int { return tookOutbox(a).Compare(tookOutbox(b)) })
	case node.Exporter:
		p.awaitRow("tasks WHERE due_at IS NOT NULL")
	default:
		p.awaitRow("imports WHERE phase = 'staging'")
	}
	return p.processes[service][rand.IntN(2)]
}

// tookOutbox returns when a notifier last began to relay.
func tookOutbox(notifier *cluster.Process) time.Time {
	var entry struct{ Time time.Time }
	for line := range strings.Lines(notifier.Log()) {
		if strings.Contains(line, "relaying the outbox") {
			_ = json.Unmarshal([]byte(line), &entry) // the last line may be half written
		}
	}
	return entry.Time
}

// restart leaves the exit status alone: another fault may rightly keep a process from stopping in time.
func restart(process *cluster.Process) {
	process.Stop()
	process.Launch()
	process.AwaitReady()
}

// kill brings the process back only after the survivor has had to take its work over.
func (p *production) kill(service string) {
	victim := p.busy(service)
	victim.Kill()
	p.outlast(service, time.Now())
	victim.Launch()
	victim.AwaitReady()
}

// freeze outlasts a lease and a Kafka session, and one time in three MySQL's patience too.
func (p *production) freeze(service string) {
	victim := p.busy(service)
	victim.Signal(syscall.SIGSTOP)
	time.Sleep(store.LeaseTTL + []time.Duration{2, 4, 12}[rand.IntN(3)]*time.Second)
	victim.Signal(syscall.SIGCONT)
}

// freezeSweeper stops an applier between two steps of a sweep, and wakes it once later
// imports have published under the revision numbers that it was sweeping.
func (p *production) freezeSweeper() {
	sweeper, other := p.processes[node.Applier][0], p.processes[node.Applier][1]
	freezes := func() int { return strings.Count(sweeper.Log(), "freeze point:") }
	other.Stop()
	sweeper.Stop()
	before := freezes()
	sweeper.Launch("SLUICE_FREEZE_AT=" + crash.MidSweep)
	p.await("a sweep", func() bool { return freezes() > before })
	var last int64
	p.await("the frozen sweep's import", func() (ok bool) {
		last, ok = p.number("SELECT MAX(seq) FROM imports WHERE phase = 'sweeping'")
		return ok
	})
	other.Launch()
	p.await("the revisions to be used again", func() bool {
		unused, ok := p.number(`SELECT COUNT(*) FROM import_namespaces m JOIN namespaces n ON n.id = m.ns
			WHERE m.import_seq <= ? AND n.revision = m.base AND n.app <> 'vandal'`, last) // the vandal never publishes
		return ok && unused == 0
	})
	sweeper.Signal(syscall.SIGCONT)
	sweeper.AwaitReady()
}

// crash arms both processes, because only one of them may get the work.
func (p *production) crash(service, point string) {
	both := p.processes[service]
	for _, process := range both {
		process.Stop()
		process.Launch("SLUICE_CRASH_AT=" + point)
	}
	p.await("the crash point "+point, func() bool { return slices.ContainsFunc(both, ended) })
	for _, process := range both {
		if ended(process) {
			assert.Equal(p.t, crashStatus, process.Wait(), "the exit status at %s", point)
		}
		restart(process)
	}
}

// without does something, until it works, while both of a service's processes are stopped.
func (p *production) without(service, what string, do func() error) {
	for _, process := range p.processes[service] {
		process.Stop()
	}
	p.await(what, func() bool { return do() == nil })
	for _, process := range p.processes[service] {
		process.Launch()
		process.AwaitReady()
	}
}

// emptyBatches deletes the topic while batches are waiting in it.
func (p *production) emptyBatches() {
	p.without(node.Applier, "the topic to be deleted", func() error {
		p.await("a batch to lose", func() bool { return p.kafka.backlog(node.Applier, sluicebus.ImportBatches) > 0 })
		return p.kafka.deleteTopic(sluicebus.ImportBatches)
	})
}

// rebalance has each applier leave the group and join it again, twice.
func (p *production) rebalance() {
	for i := range 4 {
		p.awaitRow("imports WHERE phase = 'staging'")
		restart(p.processes[node.Applier][i%2])
		time.Sleep(time.Second)
	}
}
