//go:build stack

package chaos

import (
	"flag"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/chaos/history"
	"github.com/sluice/sluice/test/internal/cluster"
)

var bug = flag.String("bug", "", "build Sluice with this deliberate bug, and pass only if the harness catches it")

// bugs prove that the harness can fail. Each is one replacement, laid over a source file for one build.
var bugs = map[string]struct {
	file, old, new string
	faults         string
	breaks         history.Guarantee
}{
	"unguarded-sweep": {
		"internal/store/sweep.go",
		"t.guard(ctx, seq, events.PhaseSweeping)", "t.guard(ctx, seq, events.PhaseSweeping, events.PhaseDone)",
		"freeze a sweeper", history.Whole,
	},
	"no-ledger-check": {
		"internal/store/migrations/mysql/00001_imports.sql",
		"PRIMARY KEY (import_seq, batch)", "KEY (import_seq, batch)",
		"replies to (COMMIT|produce)", history.Once,
	},
	"announce-before-commit": {
		"internal/store/publish.go",
		`err = s.write(ctx, "publish",`,
		`_ = s.DB.Exec(ctx, "INSERT INTO outbox (topic, ns, rev, ref, traceparent, created_at) SELECT 'config-changed', m.ns, m.base + 1, i.id, '', {now} "+
			"FROM imports i JOIN import_namespaces m ON m.import_seq = i.seq WHERE i.seq = ? AND i.phase = 'staging' AND "+hasStaged, seq)
		err = s.write(ctx, "publish",`,
		"lose COMMITs|lock the namespaces", history.AfterCommit,
	},
	"delete-before-ack": {
		"services/notifier/relay.go",
		"return r.Bus.Publish(r.topic, messages...)",
		"for _, n := range notices { _ = r.Store.Sent(ctx, []int64{n.ID}) }\nreturn r.Bus.Publish(r.topic, messages...)",
		"black-hole kafka", history.Told,
	},
	"poison-message": {
		"internal/bus/consumer.go",
		"if errors.As(err, new(undecodable)) {", "if errors.As(err, new(undecodable)) && false {",
		"terminate ingest", history.Contained,
	},
	"trust-events": {
		"services/reader/internal/counter/read.go",
		"b, limit := t.join(names...), readWait",
		`b, limit := t.join(names...), readWait
		if e := t.known[names[0]]; len(names) == 1 && e != nil && e.ns.Revision > 0 {
			defer t.mu.Unlock()
			return Reading{Namespaces: []model.Namespace{e.ns}, Era: t.era}, nil
		}`,
		"cut kafka", history.Fresh,
	},
	"unsealed-staging": {
		"internal/store/versions.go",
		"!r.Secret || r.Deleted", "!r.Secret || r.Deleted || r.Replaces > 0",
		"terminate applier", history.Sealed,
	},
	"audit-after-commit": {
		"internal/store/announce.go",
		"return AddAudit(ctx, t.Conn, a.audit...)",
		"t.AfterCommit(func() { _ = t.store.Audit(ctx, a.audit...) })\nreturn nil",
		"replies to COMMIT", history.Recorded,
	},
	"rollout-outlives-hotfix": {
		"internal/store/hotfix.go",
		"return t.stop(ctx, imp, events.Cancelled)", "return nil",
		"terminate (reader|ingest)", history.Gradual,
	},
	"list-keeps-its-tail": {
		"internal/plan/lists.go",
		"if len(deletes) > 0 {", "if len(deletes) > 9 {",
		"terminate (applier|ingest)", history.Faithful,
	},
	"include-unguarded": {
		"internal/layers/reach.go",
		"if seenBy[other] != nil {", "if seenBy[other] == nil {",
		"terminate (applier|ingest)", history.Approved,
	},
	"stale-approval": {
		"services/ingest/gate.go",
		"if moved.Count > 0 || err != nil {", "if err != nil {",
		"terminate ingest", history.Approved,
	},
}

func catchBug(t *testing.T) {
	b, known := bugs[*bug]
	require.True(t, known, "-bug names none of the bugs in bugs_test.go")
	path := filepath.Join(cluster.Root(), b.file)
	sluice := buildWith(t, map[string]string{path: replaced(t, path, b.old, b.new)})
	violations := startProduction(t, sluice).suffer(deal(b.faults, *count, 1))
	caught := slices.DeleteFunc(slices.Clone(violations), func(v history.Violation) bool { return v.Guarantee != b.breaks })
	require.NotEmpty(t, caught, "seed %d: %s should break %s, and the violations were %v", *seed, *bug, b.breaks, violations)
	t.Logf("seed %d: %s was caught %d times, first as %s", *seed, *bug, len(caught), caught[0])
}
