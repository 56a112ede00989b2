//go:build stack

package chaos

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/stacktest"
)

// silence outlasts the longest that Sluice waits for MySQL or for Kafka, which is 15 seconds.
const silence = 18 * time.Second

func serverFaults() (all []fault) {
	const mysql, kafka = stacktest.MySQLServer, stacktest.KafkaServer
	for _, server := range []stacktest.Server{mysql, kafka} {
		name := string(server)
		add := func(what string, inject func(*production)) {
			all = append(all, fault{what + " " + name, []string{name}, func(p *production) {
				p.awaitRow("imports WHERE phase = 'staging'")
				inject(p)
			}})
		}
		add("restart", func(p *production) { p.stack.Stop(server); p.stack.Start(server) })
		add("crash", func(p *production) { p.stack.Kill(server); p.stack.Start(server) })
		add("cut", func(p *production) { p.cut(p.links[server]) })
		add("delay", func(p *production) { p.delay(p.links[server]) })
	}
	lose := func(name string, server stacktest.Server, fits func([]byte) bool, afterEffect bool) fault {
		return fault{name, []string{string(server)}, func(p *production) { p.lose(p.links[server], &loss{fits: fits, afterEffect: afterEffect}) }}
	}
	return append(all,
		fault{"black-hole mysql", []string{"mysql"}, func(p *production) { p.blackHole(p.links[mysql], func() {}) }},
		// Nothing else may keep a transaction open meanwhile.
		fault{"black-hole kafka", []string{"kafka", "mysql", "locks", frozen}, func(p *production) {
			p.blackHole(p.links[kafka], func() {
				oldest, _ := p.links[mysql].transactions()
				p.record(func() { p.h.OpenWithoutBus = max(p.h.OpenWithoutBus, oldest) })
			})
		}},
		lose("lose COMMITs", mysql, statement("COMMIT"), false),
		lose("lose replies to COMMIT", mysql, statement("COMMIT"), true),
		lose("lose replies to single writes", mysql, statement("INSERT INTO imports", "INSERT INTO tasks", "UPDATE imports SET epoch", "DELETE FROM outbox"), true),
		lose("lose replies to produce", kafka, produce, true),
		fault{"lock the namespaces", []string{"locks"}, func(p *production) { p.lock("SELECT id FROM namespaces FOR UPDATE") }},
		fault{"lock an import", []string{"locks"}, func(p *production) { p.lock("SELECT seq FROM imports WHERE phase = 'staging' FOR UPDATE") }},
		fault{"take the blob store away", []string{"blobs"}, (*production).hideBlobs},
		fault{"fail callbacks", []string{"callbacks"}, (*production).failCallbacks},
	)
}

func (p *production) cut(l link) {
	for range 3 {
		l.Stop()
		time.Sleep(time.Second)
		assert.NoError(p.t, l.Start())
		time.Sleep(time.Second)
	}
}

func (p *production) poison(l link, kind, attributes string) {
	for _, stream := range []string{"upstream", "downstream"} {
		_, err := l.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": %q, "stream": %q, "attributes": %s}`, kind, stream, attributes)))
		assert.NoError(p.t, err)
	}
}

func (p *production) delay(l link) {
	p.poison(l, "latency", `{"latency": 250, "jitter": 240}`)
	time.Sleep(8 * time.Second)
	l.Toxics.ResetToxics(p.t.Context())
}

// blackHole drops every byte and closes nothing, and calls atEnd before it stops.
func (p *production) blackHole(l link, atEnd func()) {
	p.awaitRow("imports WHERE phase = 'staging'")
	p.poison(l, "timeout", `{"timeout": 0}`)
	time.Sleep(silence)
	atEnd()
	l.Stop() // a connection that has lost bytes must not carry on
	l.Toxics.ResetToxics(p.t.Context())
	assert.NoError(p.t, l.Start())
}

func (p *production) lose(l link, what *loss) {
	l.setLoss(what)
	p.await("20 requests to lose", func() bool { return what.lost.Load() >= 20 })
	l.setLoss(nil)
}

// lock holds rows for longer than Sluice waits for a lock, counted from when something is waiting.
func (p *production) lock(query string) {
	p.await("an import to be held up by "+query, func() bool {
		if _, staging := p.number("SELECT 1 FROM imports WHERE phase = 'staging' LIMIT 1"); !staging {
			return false
		}
		tx, err := p.db.BeginTx(p.t.Context(), &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		if err != nil {
			return false
		}
		defer func() { _ = tx.Rollback() }()
		if _, err := tx.Exec(query); err != nil {
			return false
		}
		time.Sleep(time.Second)
		if waiting, _ := p.number("SELECT COUNT(*) FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'"); waiting == 0 {
			return false
		}
		time.Sleep(6 * time.Second)
		return true
	})
}

// hideBlobs points the blob folders at a plain file, so that every read and write fails.
func (p *production) hideBlobs() {
	failures := func() (n int) {
		for _, process := range slices.Concat(p.processes[node.Ingest], p.processes[node.Exporter]) {
			n += strings.Count(process.Log(), "not a directory")
		}
		return n
	}
	point := func(target func(folder string) string) {
		for _, folder := range blobFolders {
			next := filepath.Join(p.cluster.Dir, "next")
			assert.NoError(p.t, os.Symlink(filepath.Join(p.cluster.Dir, target(folder)), next))
			assert.NoError(p.t, os.Rename(next, filepath.Join(p.cluster.Blobs(), folder)))
		}
	}
	before := failures()
	p.awaitRow("imports WHERE phase IN ('waiting', 'staging')")
	point(func(string) string { return "sluice.yaml" })
	time.Sleep(5 * time.Second)
	p.await("the blob store to be missed", func() bool { return failures() > before })
	point(func(folder string) string { return folder })
}

// failCallbacks stops after a few failures, because each doubles a callback's wait.
func (p *production) failCallbacks() {
	before := p.refused.Load()
	p.refusing.Store(true)
	p.await("callbacks to fail", func() bool { return p.refused.Load() >= before+4 })
	p.refusing.Store(false)
}
