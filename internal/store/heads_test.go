package store_test

import (
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/reports"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

// raise takes one step, and reports whether the watermark has caught up.
func (r *rig) raise(ns model.Namespace) bool {
	rows, done, err := r.RaiseWatermark(r.ctx, ns.ID)
	require.NoError(r.t, err)
	require.LessOrEqual(r.t, rows, store.SweepRows)
	return done
}

func (r *rig) raiseFully(ns model.Namespace) {
	for done := false; !done; {
		done = r.raise(ns)
	}
}

// pairs runs a query for keys and values, in which no key may come twice.
func (r *rig) pairs(query string, args ...any) map[string]string {
	values := map[string]string{}
	require.NoError(r.t, r.DB.Each(r.ctx, func(rows *sql.Rows) error {
		var key, value string
		err := rows.Scan(&key, &value)
		require.Empty(r.t, values[key], key)
		values[key] = value
		return err
	}, query, args...))
	return values
}

// requireReads checks every way of reading a revision by keys or in order.
func (r *rig) requireReads(ns model.Namespace, keys []string, want map[string]string) {
	require.Equal(r.t, want, r.valuesAt(ns), "revision %d", ns.Revision)
	looked, matched := map[string]string{}, map[string]string{}
	require.NoError(r.t, r.LookupEach(r.ctx, ns, keys, func(at int, item *model.PublishedItem) bool {
		if item != nil && item.Live() {
			looked[keys[at]] = item.Value
		}
		return true
	}))
	require.Equal(r.t, want, looked)
	for some := range slices.Chunk(keys, 99) { // too few for Match to scan
		require.NoError(r.t, r.Match(r.ctx, ns, some, func(at int, item *model.Item) error {
			if item.Live() {
				matched[some[at]] = item.Value
			}
			return nil
		}))
	}
	require.Equal(r.t, want, matched)
}

func (r *rig) requireReports(want map[string]string) {
	query, args := r.DB.Spell(reports.Items(store.Everyone))
	require.Equal(r.t, want, r.pairs("SELECT item_key, value FROM ("+query+") items", args...))
	require.Equal(r.t, want, r.pairs("SELECT config_key, value FROM config_item"))
}

func TestReadsAreRightWhereverTheWatermarkIs(t *testing.T) {
	wait.Slow(t)
	r := newRig(t)
	random := rand.New(rand.NewPCG(16, 1))
	var keys []string
	for n := range 700 {
		keys = append(keys, fmt.Sprintf("key%03d", n))
	}
	expected := []map[string]string{{}}
	var ns model.Namespace
	for revision := 1; revision <= 14; revision++ {
		state := maps.Clone(expected[revision-1])
		var items []model.Item
		for _, n := range random.Perm(len(keys))[:[]int{3, 600, store.HeadsAtOnce, 40}[revision%4]] {
			item := kv(keys[n], fmt.Sprint(revision))
			item.Deleted = state[item.Key] != "" && random.IntN(3) == 0
			state[item.Key] = item.Value
			if item.Deleted {
				delete(state, item.Key)
			}
			items = append(items, item)
		}
		ns, expected = r.publishItems(shop, items...), append(expected, state)

		// These rows are swept, and their revision is used again.
		doomed := r.staging(2, events.ImportOptions{}, shop)
		require.NoError(t, doomed.stage(0, shop, kv(keys[0], "swept"), kv("swept", "swept")))
		if revision%5 == 0 { // retention overtakes the watermark
			r.sendAllEvents()
			r.trimAll(r.trimming(0, 1), func(int64) {})
		}
		for range []int{0, 1, 0, 3, 1}[random.IntN(5)] {
			r.raise(ns)
		}
		r.requireReads(ns, keys, state)
		r.requireReads(ns.At(ns.Revision-1), keys, expected[revision-1])
		r.requireReports(state)
		require.NoError(t, r.Cancel(r.ctx, doomed.seq, bob))
		doomed.sweep()
	}
	r.raiseFully(ns)
	for revision := int64(9); revision <= ns.Revision; revision++ {
		r.requireReads(ns.At(revision), keys, expected[revision])
	}
	r.sendAllEvents()
	r.trimAll(r.trimming(0, 0), func(int64) {})
	r.requireReports(expected[ns.Revision])
	require.Equal(t, len(expected[ns.Revision]), r.count("heads"), "only live keys keep a head")
}

// A process of the schema before heads trims versions and leaves their heads.
func TestHeadsWithoutVersionsDoNotEndARead(t *testing.T) {
	r := newRig(t)
	var added, deleted []model.Item
	for n := range 2 * store.FirstPageRows {
		added = append(added, kv(fmt.Sprint("a", n), "1"))
		deleted = append(deleted, model.Item{Key: fmt.Sprint("a", n), Deleted: true})
	}
	r.publishItems(shop, append(added, kv("z", "1"))...)
	r.raiseFully(r.publishItems(shop, deleted...))
	require.NoError(t, r.DB.Exec(r.ctx, "DELETE FROM versions WHERE k <> 'z'"))
	require.Equal(t, map[string]string{"z": "1"}, r.values(shop))
	r.publishItems(shop, kv("a1", "3"))
	require.Equal(t, map[string]string{"a1": "3", "z": "1"}, r.values(shop))
	r.requireReports(r.values(shop))
}

func TestASecretsTombstoneKeepsItsHead(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, model.Item{Key: "pin", Value: "1", Secret: true}, kv("a", "1"))
	r.raiseFully(r.publishItems(shop, model.Item{Key: "pin", Deleted: true, Secret: true}))
	r.sendAllEvents()
	r.trimAll(r.trimming(0, 0), func(int64) {})
	secrets, err := r.SecretKeys(r.ctx, shop, []string{"a", "pin"})
	require.NoError(t, err)
	require.Equal(t, map[string]bool{"pin": true}, secrets)
}

func TestOnlyANamespaceWithHistoryGetsHeads(t *testing.T) {
	r := newRig(t)
	r.publishItems(bank, kv("a", "1"))
	r.publishItems(shop, kv("a", "1"))
	ns := r.publishItems(shop, kv("a", "2"))
	for _, want := range [][]int64{{ns.ID}, nil} {
		trailing, err := r.TrailingWatermarks(r.ctx, 0, 10)
		require.NoError(t, err)
		require.Equal(t, want, trailing)
		r.raiseFully(ns)
	}
	for n := range store.MaxTail + 1 {
		r.publishItems(shop, kv("b", fmt.Sprint(n)))
		if n >= store.MaxTail-1 {
			require.Equal(t, map[string]string{"a": "2", "b": fmt.Sprint(n)}, r.values(shop))
		}
	}
}
