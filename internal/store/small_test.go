package store_test

import (
	"errors"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// appending is a request of bob's, named text, that adds that text to the value of the key k.
func (r *rig) appending(name model.Name, text string) store.Small {
	return store.Small{
		Import:  &model.Import{ID: uuid.NewString(), Kind: events.KindEvent, Actor: bob},
		OnceKey: []string{text},
		Keys:    map[model.Name][]string{name: {"k"}},
		Plan: func(namespaces map[model.Name]model.Namespace, loaded *store.Loaded) (rows []model.Staged, err error) {
			ns := namespaces[name]
			err = loaded.Match(r.ctx, ns, []string{"k"}, func(_ int, stored *model.Item) error {
				item := model.Item{Key: "k", Value: stored.Value + text, Version: ns.Revision + 1}
				rows = append(rows, model.Staged{NamespaceID: ns.ID, Item: item, Replaces: stored.Version})
				return nil
			})
			return rows, err
		},
	}
}

// edit is appending as an edit, which has no once-key.
func (r *rig) edit(name model.Name, text string) error {
	small := r.appending(name, text)
	small.Import.Kind, small.OnceKey = events.KindEdit, nil
	_, err := r.PublishSmall(r.ctx, []store.Small{small})
	return err
}

func TestSmallImportsShareACommitAndSeeEachOther(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, kv("k", "0"))
	_, err := r.PublishSmall(r.ctx, []store.Small{r.appending(shop, "a")})
	require.NoError(t, err)

	run := []store.Small{r.appending(shop, "b"), r.appending(bank, "x"), r.appending(shop, "a"), r.appending(shop, "b"), r.appending(shop, "c")}
	done, err := r.PublishSmall(r.ctx, run)
	require.NoError(t, err)
	require.Equal(t, len(run), done)
	require.Equal(t, map[string]string{"k": "0abc"}, r.values(shop), "a repeat is passed over, be it of this run or an earlier one")
	require.Equal(t, map[string]string{"k": "x"}, r.values(bank))
	require.Equal(t, []int{5, 5, 5}, []int{r.count("revisions"), r.announced(), r.count("audit WHERE action = 'change'")})
	last, err := r.ImportBySeq(r.ctx, run[4].Import.Seq)
	require.NoError(t, err)
	require.Equal(t, []any{run[4].Import.ID, events.Success}, []any{last.ID, last.Status})
}

func TestASmallImportDoesNotJumpAQueue(t *testing.T) {
	r := newRig(t)
	holder := r.staging(1, events.ImportOptions{}, shop)
	done, err := r.PublishSmall(r.ctx, []store.Small{r.appending(bank, "a"), r.appending(shop, "b"), r.appending(bank, "c")})
	require.NoError(t, err)
	require.Equal(t, 1, done)
	require.Equal(t, map[string]string{"k": "a"}, r.values(bank))

	require.False(t, r.accept("carl", events.ImportOptions{}).queue(shop))
	require.NoError(t, holder.stage(0, shop, kv("k", "0")))
	require.True(t, holder.advance())
	_, err = r.PublishSmall(r.ctx, []store.Small{r.appending(shop, "b")})
	require.ErrorAs(t, err, new(*model.QueueError), "the namespace is free, but another import waits for it")

	r.accept(bob.Name, events.ImportOptions{})
	_, err = r.PublishSmall(r.ctx, []store.Small{r.appending(bank, "c")})
	require.ErrorAs(t, err, new(*model.QueueError), "its sender's earlier import may yet want the namespace")
}

func TestASmallImportWhosePlanFailsLeavesNothing(t *testing.T) {
	r := newRig(t)
	unplannable := errors.New("no plan")
	failing := r.appending(shop, "a")
	failing.Plan = func(map[model.Name]model.Namespace, *store.Loaded) ([]model.Staged, error) { return nil, unplannable }
	_, err := r.PublishSmall(r.ctx, []store.Small{failing, r.appending(shop, "b")})
	require.ErrorIs(t, err, unplannable)
	require.Zero(t, r.count("imports")+r.count("versions")+r.count("outbox"))
}

func TestSeveralSmallRevisionsAreReadAtOnce(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, kv("old", "0"))
	revisions := []model.Namespace{r.publishItems(shop, kv("b", "2"), kv("a", "1")), r.publishItems(bank, kv("c", "3"))}
	r.publishItems(shop, kv("later", "4"))
	written, err := r.WrittenByEach(r.ctx, revisions, 3)
	require.NoError(t, err)
	require.Equal(t, map[int64][]model.Item{
		revisions[0].ID: {{Key: "a", Value: "1", Version: 2}, {Key: "b", Value: "2", Version: 2}},
		revisions[1].ID: {{Key: "c", Value: "3", Version: 1}},
	}, written)

	written, err = r.WrittenByEach(r.ctx, revisions, 2)
	require.NoError(t, err)
	require.Empty(t, written, "a revision is never given in part")
}
