package store

import (
	"context"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/pkg/events"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var shop, bank = Name{"shop", "prod"}, Name{"bank", "prod"}

// rig drives a store one step at a time, as the services would.
type rig struct {
	*Store
	t   *testing.T
	ctx context.Context
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	s, err := newDatabase(t)()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	require.NoError(t, s.Migrate(t.Context()))
	return &rig{s, t, t.Context()}
}

// job is an import in a test's hands.
type job struct {
	*rig
	id    string
	seq   int64
	lease Lease
}

func (r *rig) accept(operator string, options events.ImportOptions) *job {
	imp, err := r.Accept(r.ctx, &Import{ID: uuid.NewString(), Kind: events.KindFile, Operator: operator, Spec: Spec{Options: options}})
	require.NoError(r.t, err)
	lease, err := r.Claim(r.ctx, Lease{Work: ImportWork, Seq: imp.Seq})
	require.NoError(r.t, err)
	return &job{r, imp.ID, imp.Seq, lease}
}

// queue validates the job, and reports whether it got its namespaces.
func (j *job) queue(names ...Name) bool {
	found, err := j.EnsureNamespaces(j.ctx, names)
	require.NoError(j.t, err)
	var members []Member
	for _, ns := range found {
		members = append(members, Member{Namespace: ns, Named: true})
	}
	taken, err := j.Enqueue(j.ctx, j.lease, Result{}, members, true)
	require.NoError(j.t, err)
	return taken
}

// staging returns an import that holds names and expects one added row for each batch.
func (r *rig) staging(batches int, options events.ImportOptions, names ...Name) *job {
	j := r.accept("ann", options)
	require.True(r.t, j.queue(names...))
	require.NoError(r.t, r.StartStaging(r.ctx, j.lease, Result{Counts: events.Counts{Total: batches, Added: batches}}, batches))
	return j
}

func (j *job) batch(number int) BatchID { return BatchID{j.id, j.seq, number} }

func (j *job) rows(name Name, items ...Item) (rows []Staged) {
	members, err := j.Members(j.ctx, j.record())
	require.NoError(j.t, err)
	for _, m := range members {
		for _, item := range items {
			if item.Version = m.Revision + 1; m.Name == name {
				rows = append(rows, Staged{Namespace: m.ID, Item: item})
			}
		}
	}
	return rows
}

func (j *job) stage(number int, name Name, items ...Item) error {
	return j.Stage(j.ctx, j.batch(number), j.rows(name, items...))
}

func (j *job) advance() bool {
	published, err := j.Advance(j.ctx, j.seq)
	require.NoError(j.t, err)
	return published
}

func (j *job) sweep() (steps int) {
	var cursor SweepCursor
	for done := false; !done; steps++ {
		var err error
		done, err = j.Sweep(j.ctx, j.seq, &cursor)
		require.NoError(j.t, err)
	}
	return steps
}

func (j *job) record() *Import {
	imp, err := j.ImportBySeq(j.ctx, j.seq)
	require.NoError(j.t, err)
	return imp
}

// publishItems runs a whole import of one batch, and returns the new revision.
func (r *rig) publishItems(name Name, items ...Item) Namespace {
	j := r.staging(1, events.ImportOptions{}, name)
	require.NoError(r.t, j.stage(0, name, items...))
	require.True(r.t, j.advance())
	ns, err := r.Namespace(r.ctx, name)
	require.NoError(r.t, err)
	return *ns
}

func (r *rig) valuesAt(ns Namespace) map[string]string {
	values := map[string]string{}
	require.NoError(r.t, r.Items(r.ctx, ns, "", func(a *Authored) bool { values[a.Key] = a.Value; return true }))
	return values
}

// values returns what a reader sees now.
func (r *rig) values(name Name) map[string]string {
	ns, err := r.Namespace(r.ctx, name)
	if err != nil {
		require.ErrorIs(r.t, err, ErrNotFound)
		return nil
	}
	return r.valuesAt(*ns)
}

func (r *rig) count(from string) (n int) {
	require.NoError(r.t, r.row(r.ctx, "SELECT COUNT(*) FROM "+from).Scan(&n))
	return n
}

func (r *rig) announced() int { return r.count("outbox WHERE topic = 'config-changed'") }

func kv(key, value string) Item { return Item{Key: key, Value: value} }
