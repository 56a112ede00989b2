//go:build stack

package chaos

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/stacktest"
)

// mysqlPair is a primary and its semi-synchronous replica. Its methods do what an operator's failover tool would.
type mysqlPair struct {
	t       *testing.T
	servers [2]*mysqlServer
	// leading is the primary's place in servers.
	leading atomic.Int32
}

type mysqlServer struct {
	*stacktest.Stack
	*mysql.Config
	t *testing.T
	// db keeps no idle connection, so it outlasts restarts.
	db *sql.DB
	// fromReplica is the way by which the other server follows this one.
	fromReplica link
}

func startMySQLPair(t *testing.T) *mysqlPair {
	pair := &mysqlPair{t: t}
	for i, stack := range stacktest.MySQLPair(t) {
		cfg, err := mysql.ParseDSN(stack.DSN())
		require.NoError(t, err)
		cfg.InterpolateParams, cfg.Logger = true, &mysql.NopLogger{}
		pair.servers[i] = &mysqlServer{stack, cfg, t, open(t, cfg, 0), plainLink(t, cfg.Addr)}
	}
	pair.replica().follow(pair.primary())
	return pair
}

func open(t *testing.T, cfg *mysql.Config, idle int) *sql.DB {
	connector, err := mysql.NewConnector(cfg)
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(idle)
	t.Cleanup(func() { db.Close() })
	return db
}

func (m *mysqlPair) primary() *mysqlServer { return m.servers[m.leading.Load()] }
func (m *mysqlPair) replica() *mysqlServer { return m.servers[1-m.leading.Load()] }

// openPrimary returns a pool whose new connections go to whichever is the primary.
func (m *mysqlPair) openPrimary() *sql.DB {
	cfg := m.primary().Clone()
	cfg.DialFunc = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, m.primary().Addr)
	}
	return open(m.t, cfg, 8)
}

// failOver kills the primary and promotes the replica, which then serves alone until whileAlone returns.
// The old primary may hold commits that nobody was told of, so it comes back as a clone of the new one.
func (m *mysqlPair) failOver(whileAlone func()) {
	old, next := m.primary(), m.replica()
	old.Kill(stacktest.MySQLServer)
	next.run("STOP REPLICA IO_THREAD")
	next.catchUp(next.text("SELECT received_transaction_set FROM performance_schema.replication_connection_status"))
	m.leading.Store(1 - m.leading.Load())
	next.run("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL rpl_semi_sync_source_enabled = OFF", "SET GLOBAL read_only = OFF")
	whileAlone()

	host, port, _ := net.SplitHostPort(next.Addr)
	old.Start(stacktest.MySQLServer)
	old.run(fmt.Sprintf("SET GLOBAL clone_valid_donor_list = '%s'", next.Addr))
	_, err := old.db.Exec(fmt.Sprintf("CLONE INSTANCE FROM '%s'@'%s':%s IDENTIFIED BY '%s'", next.User, host, port, next.Passwd))
	assert.ErrorContains(m.t, err, "Restart server failed", "a clone ends by asking to be restarted")
	old.Stop(stacktest.MySQLServer)
	old.Start(stacktest.MySQLServer)
	next.run("SET GLOBAL rpl_semi_sync_source_enabled = ON")
	old.follow(next)
}

// switchOver swaps the roles in good order. The primary refuses writes until whileReadOnly returns, and then drops its clients.
func (m *mysqlPair) switchOver(whileReadOnly func()) {
	old, next := m.primary(), m.replica()
	old.run("SET GLOBAL super_read_only = ON")
	whileReadOnly()
	next.catchUp(old.text("SELECT @@gtid_executed"))
	m.leading.Store(1 - m.leading.Load())
	old.Stop(stacktest.MySQLServer)
	next.run("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF")
	old.Start(stacktest.MySQLServer)
	old.follow(next)
}

func (s *mysqlServer) follow(primary *mysqlServer) {
	host, port, _ := net.SplitHostPort(primary.fromReplica.Listen)
	s.run("SET GLOBAL super_read_only = ON", "RESET REPLICA ALL",
		fmt.Sprintf(`CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %s, SOURCE_USER = '%s', SOURCE_PASSWORD = '%s',
			SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 86400, GET_SOURCE_PUBLIC_KEY = 1`,
			host, port, primary.User, primary.Passwd),
		"START REPLICA")
	s.catchUp(primary.text("SELECT @@gtid_executed"))
}

func (s *mysqlServer) catchUp(transactions string) {
	assert.Equal(s.t, "0", s.text("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, ?)", transactions, patience.Seconds()), "the replica catches up")
}

func (s *mysqlServer) run(statements ...string) {
	for _, statement := range statements {
		_, err := s.db.Exec(statement)
		assert.NoError(s.t, err, statement)
	}
}

func (s *mysqlServer) text(query string, args ...any) (answer string) {
	assert.NoError(s.t, s.db.QueryRow(query, args...).Scan(&answer), query)
	return answer
}
