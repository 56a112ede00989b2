//go:build stack

package chaos

import (
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

func TestMain(m *testing.M) {
	if err := enterMountNamespace(); err != nil {
		log.Fatal("the fault tests need Linux, with user namespaces allowed: ", err)
	}
	for name, value := range cluster.S3Env {
		_ = os.Setenv(name, value) // it fails only for a malformed name
	}
	m.Run()
}

var services = []string{node.Ingest, node.Reader, node.Applier, node.Notifier, node.Exporter}

// production is two of each service, on three Kafka brokers, a pair of MySQL servers, S3 and Vault of their own.
type production struct {
	*rig
	mysql   *mysqlPair
	brokers []stacktest.Broker
	kafka   *directKafka
	// The ways from Sluice to each server.
	toMySQL   link
	toKafka   []link
	s3, vault *gate
	// aroundBroker has, for each broker, the ways between it and the others.
	aroundBroker [3][]link
	// spool is the services' folder for temporary files.
	spool string
	// recoveries are the times from each loss until work had resumed, by what was lost.
	recoveries map[string][]time.Duration
	// stuck is set once work has failed to resume.
	stuck atomic.Bool
}

// link is the way from Sluice to a server: first the proxy, then the wire.
type link struct {
	*toxiproxy.Proxy
	*wire
}

func newLink(t *testing.T, port int, w *wire) link { return link{newProxy(t, port, w.address), w} }

// plainLink has no wire.
func plainLink(t *testing.T, to string) link {
	return link{Proxy: newProxy(t, stacktest.FreePort(t), to)}
}

func newProxy(t *testing.T, port int, to string) *toxiproxy.Proxy {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(server, to, fmt.Sprint("127.0.0.1:", port), to)
	// A child that is being started meanwhile has, for a moment, the socket by which the port was found free.
	wait.Until(t, "a proxy listens", func() bool { return proxy.Start() == nil })
	t.Cleanup(proxy.Stop)
	return proxy
}

func (p *production) wayBetweenBrokers(t *testing.T) stacktest.Way {
	return func(from, to int, listener string) string {
		l := plainLink(t, listener)
		for _, broker := range slices.Compact([]int{from, to}) {
			p.aroundBroker[broker] = append(p.aroundBroker[broker], l)
		}
		return l.Listen
	}
}

func startProduction(t *testing.T, sluice string) *production {
	p := startServers(t)
	p.cluster.Binary = sluice
	p.cluster.Env = append(p.cluster.Env, "SLUICE_SECRETS_KEY=hashivault://sluice")
	p.startServices()
	return p
}

// startServers starts all but Sluice.
func startServers(t *testing.T) *production {
	p := &production{spool: t.TempDir(), recoveries: map[string][]time.Duration{}}
	stacktest.Mount(t, p.spool)
	ports := []int{stacktest.FreePort(t), stacktest.FreePort(t), stacktest.FreePort(t)}
	var starting sync.WaitGroup
	var bucket *url.URL
	var vault *stacktest.Vault
	starting.Go(func() { p.mysql = startMySQLPair(t) })
	starting.Go(func() { p.brokers = stacktest.KafkaCluster(t, p.wayBetweenBrokers(t), ports...) })
	starting.Go(func() { bucket, vault = startS3(t), stacktest.StartVault(t) })
	starting.Wait()
	require.False(t, t.Failed(), "start the servers")

	watch := func(place string) func([]byte) { return func(sent []byte) { p.watchFor("a request to "+place, sent) } }
	p.toMySQL = newLink(t, stacktest.FreePort(t), newWire(t, func() string { return p.mysql.primary().Addr }, mysqlSize, watch("MySQL")))
	var proxied, direct []string
	for i, broker := range p.brokers {
		address := func() string { return broker.Getenv("STACK_KAFKA_DIRECT_BROKERS") }
		p.toKafka = append(p.toKafka, newLink(t, ports[i], newWire(t, address, binary.BigEndian.Uint32, watch("Kafka"))))
		proxied, direct = append(proxied, p.toKafka[i].Listen), append(direct, broker.Direct)
	}
	p.vault = newGate(t, vault.URL, watch("Vault"))
	p.s3 = newGate(t, bucket.Query().Get("endpoint"), watch("S3"))

	dsn := p.mysql.primary().Clone()
	dsn.Addr, dsn.InterpolateParams = p.toMySQL.Listen, false
	c := cluster.On(t, dsn.FormatDSN(), proxied, prefix, append(vault.Env, "VAULT_SERVER_URL="+p.vault.URL, "SLUICE_SPOOL_DIR="+p.spool,
		"SLUICE_BLOB_URL="+strings.Replace(bucket.String(), bucket.Query().Get("endpoint"), p.s3.URL, 1))...)
	p.rig = newRig(t, c)
	p.kafka = &directKafka{rig: p.rig, addresses: direct}
	p.db, p.bus, p.h.HasBus = p.mysql.openPrimary(), p.kafka, true
	return p
}

func startS3(t *testing.T) *url.URL {
	address, stop, err := cluster.StartS3(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(stop)
	bucket, err := url.Parse(address)
	require.NoError(t, err)
	return bucket
}

// startServices starts two of each, and the traffic.
func (p *production) startServices() {
	for _, service := range services {
		p.processes[service] = []*cluster.Process{p.cluster.Start(service), p.cluster.Start(service)}
	}
	p.kafka.watch()
	p.startTraffic(p.processes[node.Reader]...)
	p.follow(namespaces()[1], (*client.Cache).Poll)
	p.follow(namespaces()[4], func(cache *client.Cache, ctx context.Context) {
		cache.FollowKafka(ctx, client.Kafka{Brokers: p.cluster.Brokers})
	})
}

// outlast waits for work to resume after the loss of something, and notes how long that took. Among other faults, which may
// stop work too, it waits only until leases and sessions have run out.
func (p *production) outlast(what string, lost time.Time) {
	if *perRound > 1 {
		time.Sleep(silence)
		return
	}
	if !p.resumed() {
		p.stuck.Store(true)
		return
	}
	p.record(func() { p.recoveries[what] = append(p.recoveries[what], time.Since(lost).Round(100*time.Millisecond)) })
}
