//go:build stack

package chaos

import (
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
)

// silence outlasts the longest that Sluice waits for MySQL or for Kafka, which is 15 seconds.
const silence = 18 * time.Second

// whileStaging is a fault that takes one server, and starts while an import has batches under way.
func whileStaging(name, server string, inject func(*production)) fault {
	return fault{name, []string{server}, func(p *production) {
		p.awaitRow("imports WHERE phase = 'staging'")
		inject(p)
	}}
}

func networkFaults() []fault {
	loseSQL := func(name string, afterEffect bool, statements ...string) fault {
		return fault{name, []string{"mysql"}, func(p *production) {
			p.lose(&loss{fits: statement(statements...), afterEffect: afterEffect}, p.toMySQL)
		}}
	}
	return []fault{
		whileStaging("cut mysql", "mysql", func(p *production) { p.cut(p.toMySQL) }),
		whileStaging("cut kafka", "kafka", func(p *production) { p.cut(p.toKafka...) }),
		whileStaging("delay mysql", "mysql", func(p *production) { p.delay(p.toMySQL) }),
		whileStaging("delay kafka", "kafka", func(p *production) { p.delay(p.toKafka...) }),
		{"black-hole mysql", []string{"mysql"}, func(p *production) { p.blackHole(func() {}, p.toMySQL) }},
		// Nothing else may keep a transaction open meanwhile.
		{"black-hole kafka", []string{"kafka", "mysql", "locks", frozen}, func(p *production) {
			p.blackHole(func() {
				oldest, _ := p.toMySQL.transactions()
				p.record(func() { p.h.OpenWithoutBus = max(p.h.OpenWithoutBus, oldest) })
			}, p.toKafka...)
		}},
		loseSQL("lose COMMITs", false, "COMMIT"),
		loseSQL("lose replies to COMMIT", true, "COMMIT"),
		loseSQL("lose replies to single writes", true, "INSERT INTO imports", "INSERT INTO tasks", "UPDATE imports SET epoch", "DELETE FROM outbox"),
		{"lose replies to produce", []string{"kafka"}, func(p *production) { p.lose(&loss{fits: produce, afterEffect: true}, p.toKafka...) }},
	}
}

func (p *production) cut(links ...link) {
	for range 3 {
		for _, l := range links {
			l.Stop()
		}
		time.Sleep(time.Second)
		for _, l := range links {
			assert.NoError(p.t, l.Start())
		}
		time.Sleep(time.Second)
	}
}

func (p *production) poison(links []link, kind, attributes string) {
	for _, l := range links {
		for _, stream := range []string{"upstream", "downstream"} {
			_, err := l.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": %q, "stream": %q, "attributes": %s}`, kind, stream, attributes)))
			assert.NoError(p.t, err)
		}
	}
}

func (p *production) delay(links ...link) {
	p.poison(links, "latency", `{"latency": 250, "jitter": 240}`)
	time.Sleep(8 * time.Second)
	for _, l := range links {
		l.Toxics.ResetToxics(p.t.Context())
	}
}

// blackHole drops every byte and closes nothing, and calls atEnd before it stops.
func (p *production) blackHole(atEnd func(), links ...link) {
	p.awaitRow("imports WHERE phase = 'staging'")
	p.poison(links, "timeout", `{"timeout": 0}`)
	time.Sleep(silence)
	atEnd()
	for _, l := range links {
		l.Stop() // a connection that has lost bytes must not carry on
		l.Toxics.ResetToxics(p.t.Context())
		assert.NoError(p.t, l.Start())
	}
}

func (p *production) lose(what *loss, links ...link) {
	for _, l := range links {
		l.setLoss(what)
		defer l.setLoss(nil)
	}
	p.await("20 requests to lose", func() bool { return what.lost.Load() >= 20 })
}
