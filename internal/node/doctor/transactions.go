package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/store/health"
)

func (in Installation) transactions(ctx context.Context, n *notes, server *health.Server) {
	open, err := health.Transactions(ctx, in.Store)
	if db.Denied(err) {
		n.add(Warning, "Run doctor with an account that has it: GRANT PROCESS ON *.* TO the account. The services do not need it.",
			"long transactions and lock waits cannot be seen without the PROCESS privilege")
		return
	} else if n.unshowable(err) || n.failed(err) {
		return
	}
	var blockers map[int64][]int64
	if slices.ContainsFunc(open, func(t health.Transaction) bool { return t.Waiting }) {
		if blockers, err = health.Blockers(ctx, in.Store, mariaDB(server)); n.unshowable(err) {
			return
		} else if err != nil {
			n.add(Warning, "Run doctor with an account that may SELECT from performance_schema.data_lock_waits.",
				"who holds the awaited locks cannot be seen: %v", err)
		}
	}
	judgeTransactions(n, open, blockers, server.Database, in.Limits.Transaction)
}

// unshowable explains err, and returns true, if it is the server's refusal to show its transactions.
func (n *notes) unshowable(err error) bool {
	if !health.Unshowable(err) {
		return false
	}
	n.add(Warning, "Run doctor again. If this lasts, that statement is slow or waits for a lock; find it with: SHOW ENGINE INNODB STATUS",
		"this MySQL shows no transactions while one runs a statement with an emoji or binary data, such as a sealed value")
	return true
}

// judgeTransactions reports the long transactions of the whole server, because any of
// them holds back InnoDB's purge, but the lock waits of Sluice's database alone.
func judgeTransactions(n *notes, open []health.Transaction, blockers map[int64][]int64, database string, limit time.Duration) {
	blocked := map[int64]int{} // by connection, how many transactions wait for it
	waiting := 0
	for _, t := range open {
		if t.Waiting && t.Database == database {
			waiting++
			for _, holder := range blockers[t.Connection] {
				blocked[holder]++
			}
		}
	}
	long := 0
	for _, t := range open {
		kill := fmt.Sprintf("Have its owner commit or roll back, or run: KILL %d", t.Connection)
		switch old := time.Duration(t.Seconds)*time.Second >= limit; {
		case blocked[t.Connection] > 0 && old:
			n.add(Problem, kill, "%s; transactions in Sluice's database that wait for it: %d", describe(t), blocked[t.Connection])
		case blocked[t.Connection] > 0 && !t.Waiting:
			n.add(Warning, "Run doctor again; a brief wait is normal.",
				"%s; transactions in Sluice's database that wait for it: %d", describe(t), blocked[t.Connection])
		case old:
			if t.RowsLocked+t.RowsWritten == 0 {
				kill = "An export or a backup reads for this long, and is harmless. Otherwise: " + kill
			}
			long++
			if long <= maxListed || (t.Database == database && long <= 2*maxListed) {
				n.add(Warning, kill, "%s", describe(t))
			}
		}
	}
	if long > maxListed {
		n.add(Warning, "List them all with: SELECT * FROM information_schema.innodb_trx",
			"%d transactions in all have been open for %s or more", long, limit)
	}
	if waiting > 0 && len(blocked) == 0 {
		n.add(Warning, "Run doctor again; if they still wait, suspect the oldest transaction.",
			"transactions in Sluice's database that wait for a lock: %d", waiting)
	}
	n.okIfEmpty("none has been open for %s, and none waits for a lock", limit)
}

func describe(t health.Transaction) string {
	doing := "idle"
	if t.Waiting {
		doing = "waiting for a lock"
	} else if t.Verb != "" {
		doing = "running " + strings.ToUpper(fmt.Sprintf("%.12s", t.Verb))
	}
	return fmt.Sprintf("connection %d (%s from %s, database %q) has had a transaction open for %s and is %s; rows locked: %d, written: %d",
		t.Connection, t.User, t.Host, t.Database, time.Duration(t.Seconds)*time.Second, doing, t.RowsLocked, t.RowsWritten)
}
