package stacktest

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Broker is one node of a Kafka cluster. Its number is its place in the cluster, from 1.
type Broker struct {
	*Stack
	// Direct is a second listener, by which the brokers reach each other, and a test reaches them past any proxy.
	Direct string
}

// Way returns the address by which one broker is to reach a listener of another, both by their places. It may be that of a proxy.
// from is the same as to for the listener that all the others share.
type Way func(from, to int, listener string) string

// KafkaCluster starts a broker for each of some ports, where the test runs a proxy as for AdvertiseKafka. They have OwnDisks.
func KafkaCluster(t testing.TB, way Way, advertised ...int) []Broker {
	controllers := make([]string, len(advertised))
	for i := range controllers {
		controllers[i] = fmt.Sprint("127.0.0.1:", FreePort(t))
	}
	brokers := make([]Broker, len(advertised))
	var starting sync.WaitGroup // none is ready without a quorum
	for i := range brokers {
		port, direct := FreePort(t), fmt.Sprint("127.0.0.1:", FreePort(t))
		var voters []string
		for other, address := range controllers {
			if other != i {
				address = way(i, other, address)
			}
			voters = append(voters, fmt.Sprintf("%d@%s", other+1, address))
		}
		settings := KafkaSettings(
			fmt.Sprint("node.id=", i+1), "controller.quorum.voters="+strings.Join(voters, ","),
			fmt.Sprintf("listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://%s,DIRECT://%s", port, controllers[i], direct),
			fmt.Sprintf("advertised.listeners=PLAINTEXT://127.0.0.1:%d,DIRECT://%s", advertised[i], way(i, i, direct)),
			"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,DIRECT:PLAINTEXT", "inter.broker.listener.name=DIRECT",
			fmt.Sprint("offsets.topic.replication.factor=", len(brokers)), "min.insync.replicas=2",
			"broker.heartbeat.interval.ms=1000", "broker.session.timeout.ms=6000", "leader.imbalance.check.interval.seconds=10",
		)
		onPort := func(s *Stack) { s.settings = append(s.settings, fmt.Sprint("STACK_KAFKA_PORT=", port)) }
		starting.Go(func() {
			brokers[i] = Broker{Private(t, Only(KafkaServer), AdvertiseKafka(advertised[i]), onPort, settings, OwnDisks), direct}
		})
	}
	starting.Wait()
	require.False(t, t.Failed(), "start the brokers")
	return brokers
}

// MySQLPair starts two servers that have the same account, and all that they need to replicate semi-synchronously in
// either direction and to clone each other. A commit waits for as long as no replica acknowledges it. They have OwnDisks.
func MySQLPair(t testing.TB) (pair [2]*Stack) {
	password := rand.Text()
	var starting sync.WaitGroup
	for i := range pair {
		configure := func(s *Stack) {
			require.NoError(t, os.WriteFile(filepath.Join(s.dir, "mysql.secret"), []byte(password), 0o600))
			s.settings = append(s.settings, "STACK_MYSQL_SETTINGS="+strings.Join([]string{
				fmt.Sprint("server_id=", i+1), "gtid_mode=ON", "enforce_gtid_consistency=ON", "log_replica_updates=OFF",
				`plugin_load="semisync_source.so;semisync_replica.so;mysql_clone.so"`,
				"rpl_semi_sync_source_enabled=ON", "rpl_semi_sync_source_timeout=86400000", "rpl_semi_sync_replica_enabled=ON",
				"innodb_buffer_pool_size=256M", "innodb_redo_log_capacity=64M",
			}, "\n"))
		}
		starting.Go(func() { pair[i] = Private(t, Only(MySQLServer), configure, OwnDisks) })
	}
	starting.Wait()
	require.False(t, t.Failed(), "start the MySQL servers")
	return pair
}
