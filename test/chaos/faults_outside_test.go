//go:build stack

package chaos

import (
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/node"
)

func outsideFaults() []fault {
	inS3 := func(name string, befall trouble) fault {
		return fault{name, []string{"s3"}, func(p *production) { p.trouble(p.s3, befall, func() { time.Sleep(5 * time.Second) }) }}
	}
	return []fault{
		inS3("fail s3", unavailable),
		inS3("lose replies from s3", replyLost),
		inS3("stall s3", func(w http.ResponseWriter, request *http.Request, server http.Handler) {
			if loop.Sleep(request.Context(), silence, nil) {
				server.ServeHTTP(w, request)
			}
		}),
		// No process can start meanwhile, so no other fault may stop one.
		{"fail the key service", append([]string{"vault"}, services...), (*production).failKeyService},
		{"rekey", []string{"vault"}, (*production).interruptRekey},
		{"fill the spool", []string{"spool"}, (*production).fillSpool},
		{"fail callbacks", []string{"callbacks"}, (*production).failCallbacks},
	}
}

// trouble lasts until meanwhile has returned and some request has met it.
func (p *production) trouble(g *gate, befall trouble, meanwhile func()) {
	before := g.troubled.Load()
	g.trouble.Store(&befall)
	defer g.trouble.Store(nil)
	meanwhile()
	p.await("a request to meet trouble", func() bool { return g.troubled.Load() > before })
}

// failKeyService checks that a process will not start without its key, and that the others carry on.
func (p *production) failKeyService() {
	process := p.busy(node.Ingest)
	before := p.vault.troubled.Load()
	p.trouble(p.vault, unavailable, func() {
		process.Stop()
		process.Launch()
		p.await("a process to give up for want of its key", func() bool {
			if ended(process) && p.vault.troubled.Load() == before { // another fault stopped it sooner
				process.Launch()
			}
			return ended(process)
		})
		p.outlast("the key service", time.Now())
	})
	restart(process)
}

// interruptRekey kills the command within some seconds, unless it ends first. Another fault may fail it.
func (p *production) interruptRekey() {
	rekey := p.cluster.Command("rekey")
	if assert.NoError(p.t, rekey.Start()) {
		defer time.AfterFunc(rand.N(8*time.Second), func() { _ = rekey.Process.Kill() }).Stop()
		_ = rekey.Wait()
	}
}

func (p *production) fillSpool() {
	exporters := p.processes[node.Exporter]
	p.fillDisk(p.spool, func() string { return exporters[0].Log() + exporters[1].Log() })
}

// failCallbacks stops after a few failures, because each doubles a callback's wait.
func (p *production) failCallbacks() {
	before := p.refused.Load()
	p.refusing.Store(true)
	p.await("callbacks to fail", func() bool { return p.refused.Load() >= before+4 })
	p.refusing.Store(false)
}
