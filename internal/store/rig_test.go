package store_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/keytest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var shop, bank = model.Name{App: "shop", Env: "prod"}, model.Name{App: "bank", Env: "prod"}

var bob = model.Actor{Name: "bob"}

// terse is a Reporter that says as little as it can.
type terse struct{}

func (terse) ImportCompleted(imp *model.Import, _ model.Standing) (store.Completion, error) {
	return store.Completion{Topic: events.TopicImportCompleted, Payload: string(imp.Status)}, nil
}

func (terse) Explain(*model.Import, store.Reason) model.Message {
	return model.Message{Text: "stopped"}
}

// rig drives a store one step at a time, as the services would.
type rig struct {
	*store.Store
	t   *testing.T
	ctx context.Context
}

func newStore(t *testing.T, d *db.DB) *store.Store {
	s := store.New(d, terse{}, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	keytest.Unlock(t, s.Keys())
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	s := newStore(t, newDatabase(t))
	require.NoError(t, s.Migrate(t.Context()))
	return &rig{s, t, t.Context()}
}

// job is an import in a test's hands.
type job struct {
	*rig
	id    string
	seq   int64
	lease store.Lease
}

func (r *rig) accept(operator string, options events.ImportOptions) *job {
	imp, err := r.Accept(r.ctx, &model.Import{ID: uuid.NewString(), Kind: events.KindFile, Actor: model.Actor{Name: operator}, Spec: model.Spec{Options: options}})
	require.NoError(r.t, err)
	lease, err := r.Claim(r.ctx, store.Lease{Work: store.ImportWork, Seq: imp.Seq})
	require.NoError(r.t, err)
	return &job{r, imp.ID, imp.Seq, lease}
}

// queue validates the job, and reports whether it got its namespaces.
func (j *job) queue(names ...model.Name) bool {
	found, err := j.EnsureNamespaces(j.ctx, names)
	require.NoError(j.t, err)
	var members []model.Member
	for _, ns := range found {
		members = append(members, model.Member{Namespace: ns, Named: true})
	}
	taken, err := j.Enqueue(j.ctx, j.lease, model.Result{}, members, true)
	require.NoError(j.t, err)
	return taken
}

// staging returns an import that holds names and expects one added row for each batch.
func (r *rig) staging(batches int, options events.ImportOptions, names ...model.Name) *job {
	j := r.accept("ann", options)
	require.True(r.t, j.queue(names...))
	require.NoError(r.t, r.StartStaging(r.ctx, j.lease, model.Result{Counts: events.Counts{Total: batches, Added: batches}}, batches))
	return j
}

func (j *job) batch(number int) model.BatchID {
	return model.BatchID{ImportID: j.id, ImportSeq: j.seq, Number: number}
}

func (j *job) rows(name model.Name, items ...model.Item) (rows []model.Staged) {
	members, err := j.Members(j.ctx, j.record())
	require.NoError(j.t, err)
	for _, m := range members {
		for _, item := range items {
			if item.Version = m.Revision + 1; m.Name == name {
				rows = append(rows, model.Staged{NamespaceID: m.ID, Item: item})
			}
		}
	}
	return rows
}

func (j *job) stage(number int, name model.Name, items ...model.Item) error {
	return j.Stage(j.ctx, j.batch(number), j.rows(name, items...))
}

func (j *job) advance() bool {
	published, err := j.Advance(j.ctx, j.seq)
	require.NoError(j.t, err)
	return published
}

func (j *job) sweep() (steps int) {
	var cursor store.SweepCursor
	for done := false; !done; steps++ {
		var err error
		done, err = j.Sweep(j.ctx, j.seq, &cursor)
		require.NoError(j.t, err)
	}
	return steps
}

func (j *job) record() *model.Import {
	imp, err := j.ImportBySeq(j.ctx, j.seq)
	require.NoError(j.t, err)
	return imp
}

// publishItems runs a whole import of one batch, and returns the new revision.
func (r *rig) publishItems(name model.Name, items ...model.Item) model.Namespace {
	j := r.staging(1, events.ImportOptions{}, name)
	require.NoError(r.t, j.stage(0, name, items...))
	require.True(r.t, j.advance())
	ns, err := r.Namespace(r.ctx, name)
	require.NoError(r.t, err)
	return *ns
}

func (r *rig) valuesAt(ns model.Namespace) map[string]string {
	values := map[string]string{}
	require.NoError(r.t, r.Items(r.ctx, ns, "", func(a *model.PublishedItem) bool { values[a.Key] = a.Value; return true }))
	return values
}

// values returns what a reader sees now.
func (r *rig) values(name model.Name) map[string]string {
	ns, err := r.Namespace(r.ctx, name)
	if err != nil {
		require.ErrorIs(r.t, err, store.ErrNotFound)
		return nil
	}
	return r.valuesAt(*ns)
}

func (r *rig) count(from string) (n int) {
	require.NoError(r.t, r.DB.Row(r.ctx, "SELECT COUNT(*) FROM "+from).Scan(&n))
	return n
}

func (r *rig) announced() int { return r.count("outbox WHERE topic = 'config-changed'") }

func kv(key, value string) model.Item { return model.Item{Key: key, Value: value} }
