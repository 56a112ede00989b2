//go:build stack

package chaos

import (
	"database/sql"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/test/stacktest"
)

func mysqlFaults() []fault {
	const server = stacktest.MySQLServer
	shiftClock := func(name string, by time.Duration) fault {
		return whileStaging(name, "clock", func(p *production) { p.toMySQL.clockShift.Add(int64(by.Seconds())) })
	}
	return []fault{
		whileStaging("restart mysql", "mysql", func(p *production) { p.mysql.primary().Stop(server); p.mysql.primary().Start(server) }),
		whileStaging("crash mysql", "mysql", func(p *production) { p.mysql.primary().Kill(server); p.mysql.primary().Start(server) }),
		whileStaging("fail mysql over", "mysql", func(p *production) {
			killed := time.Now()
			p.mysql.failOver(func() { p.outlast("the MySQL primary", killed) })
		}),
		whileStaging("switch mysql over", "mysql", func(p *production) { p.mysql.switchOver(func() { time.Sleep(3 * time.Second) }) }),
		whileStaging("freeze the replica", "mysql", (*production).freezeReplica),
		{"partition mysql", []string{"mysql"}, func(p *production) { p.blackHole(p.checkCommitsWait, p.mysql.primary().fromReplica) }},
		whileStaging("fill mysql's disk", "mysql", func(p *production) {
			primary := p.mysql.primary()
			p.fillDisk(primary.Data(server), func() string { return primary.Log(server) })
			// It has either aborted, or would take a minute to look for space again.
			primary.Kill(server)
			primary.Start(server)
		}),
		{"lock the namespaces", []string{"locks"}, func(p *production) { p.lock("SELECT id FROM namespaces FOR UPDATE") }},
		{"lock an import", []string{"locks"}, func(p *production) { p.lock("SELECT seq FROM imports WHERE phase = 'staging' FOR UPDATE") }},
		shiftClock("put the clock forward", 2*time.Hour),
		shiftClock("put the clock back", -30*time.Minute),
	}
}

// freezeReplica holds every commit until its client has given up, and then lets it happen.
func (p *production) freezeReplica() {
	replica := p.mysql.replica().Process(stacktest.MySQLServer)
	assert.NoError(p.t, replica.Signal(syscall.SIGSTOP))
	time.Sleep(silence)
	p.checkCommitsWait()
	assert.NoError(p.t, replica.Signal(syscall.SIGCONT))
}

func (p *production) checkCommitsWait() {
	assert.NotEqual(p.t, "0", p.mysql.primary().text(
		"SELECT variable_value FROM performance_schema.global_status WHERE variable_name = 'Rpl_semi_sync_source_wait_sessions'"),
		"commits wait for the replica")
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
		if waiting, _ := p.number("SELECT COUNT(*) FROM performance_schema.data_lock_waits"); waiting == 0 {
			return false
		}
		time.Sleep(6 * time.Second)
		return true
	})
}
