package doctor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/health"
)

// only checks that a judge gave one finding.
func only(t *testing.T, level Level, text string, judge func(*notes)) {
	t.Helper()
	n := &notes{}
	judge(n)
	require.Len(t, n.findings, 1)
	f := n.findings[0]
	require.Equal(t, level, f.Level, f.Message)
	require.Contains(t, f.Message+" "+f.Advice, text)
	require.Equal(t, level != OK, f.Advice != "", "advice comes with every fault")
}

func TestServerSettings(t *testing.T) {
	for _, c := range []struct {
		level  Level
		text   string
		change func(*health.Server)
	}{
		{OK, "MySQL 8.4.2", func(*health.Server) {}},
		{OK, "MariaDB 10.11", func(s *health.Server) { s.Version = "10.11.6-MariaDB-0+deb12u1" }},
		{OK, "durable", func(s *health.Server) { s.LogBin, s.BinlogFormat = false, "STATEMENT" }},
		{Warning, "Upgrade", func(s *health.Server) { s.Version = "8.0.36" }},
		{Warning, "Upgrade", func(s *health.Server) { s.Version = "10.6.1-MariaDB" }},
		{Problem, "primary", func(s *health.Server) { s.ReadOnly = true }},
		{Problem, "proxy", func(s *health.Server) { s.SessionMode = "" }},
		{Warning, "sql_mode", func(s *health.Server) { s.GlobalMode = "" }},
		{Problem, "ROW", func(s *health.Server) { s.BinlogFormat = "STATEMENT" }},
		{Warning, "crash", func(s *health.Server) { s.FlushLogAtCommit = 2 }},
		{Problem, "max_allowed_packet", func(s *health.Server) { s.MaxPacket = 1 << 20 }},
	} {
		s := &health.Server{Version: "8.4.2", SessionMode: "STRICT_ALL_TABLES", GlobalMode: "STRICT_TRANS_TABLES",
			LogBin: true, BinlogFormat: "ROW", FlushLogAtCommit: 1, MaxPacket: 16 << 20}
		c.change(s)
		only(t, c.level, c.text, func(n *notes) { judgeServer(n, s) })
	}
}

func TestTransactions(t *testing.T) {
	judge := func(blockers map[int64][]int64, open ...health.Transaction) func(*notes) {
		return func(n *notes) { judgeTransactions(n, open, blockers, "sluice", 10*time.Second) }
	}
	young, old := health.Transaction{Connection: 7, Seconds: 1, RowsLocked: 1}, health.Transaction{Connection: 7, Seconds: 90, RowsLocked: 1}
	waiter, stranger := health.Transaction{Connection: 8, Database: "sluice", Waiting: true}, health.Transaction{Connection: 8, Database: "shop", Waiting: true}
	waits := map[int64][]int64{8: {7}}
	only(t, OK, "none", judge(waits, young, stranger))
	only(t, Warning, "KILL 7", judge(nil, old))
	only(t, Warning, "export", judge(nil, health.Transaction{Seconds: 90, Verb: "select"}))
	only(t, Problem, "KILL 7", judge(waits, old, waiter))
	only(t, Warning, "brief wait", judge(waits, young, waiter))
	only(t, Warning, "wait for a lock: 1", judge(nil, young, waiter))
}

func TestTopicsAndGroups(t *testing.T) {
	topic := func(brokers int, report bus.TopicReport) func(*notes) {
		return func(n *notes) { judgeTopics(n, bus.Report{Brokers: brokers, Topics: []bus.TopicReport{report}}) }
	}
	only(t, OK, "safe", topic(1, bus.TopicReport{Exists: true, ReplicationFactor: 1, RetentionMillis: -1}))
	only(t, Problem, "do not exist: a", topic(1, bus.TopicReport{Name: "a"}))
	only(t, Problem, "Set it to delete.", topic(1, bus.TopicReport{Exists: true, ReplicationFactor: 1, RetentionMillis: -1, Problems: []string{"it is compacted; set it to delete"}}))
	only(t, Warning, "replicas", topic(5, bus.TopicReport{Exists: true, ReplicationFactor: 2, RetentionMillis: -1}))
	only(t, Warning, "only 1h", topic(1, bus.TopicReport{Exists: true, ReplicationFactor: 1, RetentionMillis: 3600_000}))
	only(t, Warning, "Allow it.", topic(1, bus.TopicReport{Exists: true, ReplicationFactor: 1, Warnings: []string{"unchecked; allow it"}}))

	group := func(members int, lag int64) func(*notes) {
		return func(n *notes) { judgeGroups(n, []bus.GroupReport{{Members: members, Lag: lag}}) }
	}
	only(t, OK, "lag 20", group(2, 20))
	only(t, Warning, "behind", group(2, highLag))
	only(t, Warning, "nobody", group(0, 0))
	only(t, Problem, "nobody", group(0, 1))
}

func TestAStalledOutbox(t *testing.T) {
	judge := func(limits map[string]int) func(*notes) {
		oldest := []store.Notice{{Topic: bus.ExportCompleted, Ref: "a"}, {Topic: bus.ImportCompleted, Ref: "b", Payload: "123456"}}
		return func(n *notes) { judgeOutbox(n, oldest, health.Queue{Depth: 2}, limits, Installation{}.serviceAdvice) }
	}
	only(t, Problem, "export-completed event of a has waited", judge(nil))
	only(t, Problem, "import-completed event of b has 6 bytes, and its topic takes 5", judge(map[string]int{bus.ImportCompleted: 5}))
}
