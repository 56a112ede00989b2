//go:build stack

package chaos

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/go-sql-driver/mysql"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/stacktest"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/test/cluster"
)

// production is two of each service on a MySQL and a Kafka of their own.
type production struct {
	*rig
	stack *stacktest.Stack
	kafka *directKafka
	links map[stacktest.Server]link
	// recoveries are the times from each kill until work had resumed, by service.
	recoveries map[string][]time.Duration
	// stuck is set once work has failed to resume.
	stuck atomic.Bool
}

// link is the way from Sluice to a server: first the proxy, then the wire.
type link struct {
	*toxiproxy.Proxy
	*wire
}

func newLink(t *testing.T, port int, server string, size func([]byte) uint32) link {
	w := newWire(t, server, size)
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), server, fmt.Sprint("127.0.0.1:", port), w.address)
	require.NoError(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	return link{proxy, w}
}

// blobFolders are links into the real folders, so that a fault can take them away and give them back.
var blobFolders = []string{"uploads", "plans", "exports"}

func startProduction(t *testing.T, sluice string) *production {
	kafkaPort := stacktest.FreePort(t)
	s := stacktest.Private(t, stacktest.AdvertiseKafka(kafkaPort))
	broker := s.Getenv("STACK_KAFKA_DIRECT_BROKERS")
	direct, err := mysql.ParseDSN(s.DSN())
	require.NoError(t, err)
	p := &production{stack: s, recoveries: map[string][]time.Duration{}, links: map[stacktest.Server]link{
		stacktest.KafkaServer: newLink(t, kafkaPort, broker, binary.BigEndian.Uint32),
		stacktest.MySQLServer: newLink(t, stacktest.FreePort(t), direct.Addr, mysqlSize),
	}}
	proxied := direct.Clone()
	proxied.Addr = p.links[stacktest.MySQLServer].Listen
	direct.InterpolateParams, direct.Logger = true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(direct)
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(8)
	t.Cleanup(func() { db.Close() })

	c := cluster.On(t, proxied.FormatDSN(), s.Brokers(), prefix)
	c.Binary = sluice
	require.NoError(t, os.MkdirAll(c.Blobs(), 0o700))
	for _, folder := range blobFolders {
		require.NoError(t, os.Mkdir(filepath.Join(c.Dir, folder), 0o700))
		require.NoError(t, os.Symlink(filepath.Join(c.Dir, folder), filepath.Join(c.Blobs(), folder)))
	}
	p.rig = newRig(t, c)
	p.kafka = &directKafka{rig: p.rig, address: broker}
	p.db, p.bus, p.h.HasBus = db, p.kafka, true
	for _, service := range node.Services {
		p.processes[service] = []*cluster.Process{c.Start(service), c.Start(service)}
	}
	p.kafka.watch()
	p.startTraffic()
	p.follow(namespaces()[1], (*client.Cache).Poll)
	p.follow(namespaces()[2], func(cache *client.Cache, ctx context.Context) {
		cache.FollowKafka(ctx, client.Kafka{Brokers: s.Brokers()})
	})
	return p
}
