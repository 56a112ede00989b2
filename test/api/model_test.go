package api

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

type item struct {
	value, description string
	hot, secret        bool
}

type state map[string]item

// simpleModel is all that Sluice should be: for each app, the state at every revision.
type simpleModel map[string][]state

func (m simpleModel) latest(app string) state {
	if len(m[app]) == 0 {
		return state{}
	}
	return maps.Clone(m[app][len(m[app])-1])
}

func (m simpleModel) publish(next map[string]state) {
	for app, s := range next {
		if !maps.Equal(s, m.latest(app)) {
			m[app] = append(m[app], s)
		}
	}
}

type walk struct {
	*rig
	*rand.Rand
	model simpleModel
	apps  []string
	// last is the latest import that changed something, and before is what it replaced.
	last   string
	before map[string]state
	// deletedSecrets are the "app key"s that were secrets when last deleted, and askedSecret those that the latest file calls secret.
	deletedSecrets, askedSecret map[string]bool
	// moments are those after each import that changed something.
	moments []past
	// happened counts what the walk has really exercised.
	happened map[string]int
}

func pick[T any](w *walk, from ...T) T { return from[w.IntN(len(from))] }

var keys = []string{"a", "A", "b/c", "键", "e", "f"}

// TestRandomWorkMatchesAModel takes its seed from SLUICE_TEST_SEED, or uses 1.
func TestRandomWorkMatchesAModel(t *testing.T) {
	wait.Slow(t)
	seed, _ := strconv.ParseUint(os.Getenv("SLUICE_TEST_SEED"), 10, 64)
	t.Log("seed", max(seed, 1))
	r := start(t, func(s *settings.Settings) { s.Import.BatchRows = 2 })
	w := &walk{rig: r, Rand: rand.New(rand.NewPCG(max(seed, 1), 0)), model: simpleModel{}, apps: []string{"x", "y", "z"}, happened: map[string]int{}, deletedSecrets: map[string]bool{}}
	for range modelSteps {
		pick(w, w.importFile, w.importFile, w.importFile, w.edit, w.rollback, pick(w, w.restore, w.replace, w.retire, w.promote))()
		for _, app := range w.apps {
			w.check(app, 0)
		}
	}
	for _, app := range w.apps {
		for revision := range w.model[app] {
			w.check(app, revision+1)
		}
	}
	w.checkChanges()
	w.restoreEveryMoment()
	for _, what := range strings.Fields("SUCCESS PARTIAL FAILED CANCELLED prune edit rollback restore replace retire promote") {
		require.Positive(t, w.happened[what], what)
	}
}

func (w *walk) check(app string, revision int) {
	ns, err := w.Admin.Namespace(w.ctx, app, "prod", client.Read{Revision: int64(revision), Reveal: true})
	if len(w.model[app]) == 0 {
		require.Equal(w.t, events.CodeNotFound, client.Code(err))
		return
	}
	require.NoError(w.t, err)
	if revision == 0 {
		revision = len(w.model[app])
	}
	got := state{}
	for _, i := range ns.Items {
		got[i.Key] = item{*i.Value, i.Description, i.HotReload, i.Secret}
	}
	require.EqualValues(w.t, revision, ns.Revision)
	require.Equal(w.t, w.model[app][revision-1], got, "%s at revision %d", app, revision)
}

// checkChanges compares the report of every change with the differences between the model's revisions.
func (w *walk) checkChanges() {
	want := [][]string{{"app", "version", "key", "outcome", "old value", "new value"}}
	for app, states := range w.model {
		for i, before := range append([]state{{}}, states...)[:len(states)] {
			for _, key := range keys {
				old, was := before[key]
				now, is := states[i][key]
				if was != is || old != now {
					outcome := map[[2]bool]string{{false, true}: "added", {true, true}: "updated", {true, false}: "deleted"}[[2]bool{was, is}]
					want = append(want, []string{app, strconv.Itoa(i + 1), key, outcome, old.value, now.value})
				}
			}
		}
	}
	var file bytes.Buffer
	must(w.Admin.Export(w.ctx, events.ExportRequest{ReportCode: "CONFIG_CHANGES", Format: "csv", Reveal: true,
		Filters: map[string]any{"env": "prod"}, Fields: []string{"app", "version", "key", "outcome", "oldValue", "newValue"}}, &file))(w.t)
	require.ElementsMatch(w.t, want, must(csv.NewReader(strings.NewReader(strings.TrimPrefix(file.String(), "\ufeff"))).ReadAll())(w.t))
}

func (w *walk) commit(id string, next map[string]state) {
	before := map[string]state{}
	for app, s := range next {
		if was := w.model.latest(app); !maps.Equal(s, was) {
			before[app] = was
			for key, old := range was {
				w.deletedSecrets[app+" "+key] = old.secret || w.askedSecret[app+" "+key]
			}
		}
	}
	w.model.publish(next)
	if len(before) > 0 {
		w.last, w.before = id, before
		w.remember(id)
	}
}

func (w *walk) importFile() {
	w.askedSecret = map[string]bool{}
	o := options{Partial: w.IntN(2) == 0, Prune: w.IntN(4) == 0, DryRun: w.IntN(4) == 0, OnExisting: pick(w, "", "", "", "skip", "fail")}
	described := w.IntN(2) == 0
	file := "app,env,key,value,hot reload,secret,action," + map[bool]string{true: "description", false: "note"}[described] + "\n"
	next, want := map[string]state{}, events.Counts{}
	for _, a := range w.Perm(len(w.apps))[:1+w.IntN(2)] {
		app, named, failedBefore := w.apps[a], map[string]bool{}, want.Failed
		next[app] = w.model.latest(app)
		for _, k := range w.Perm(len(keys))[:1+w.IntN(len(keys))] {
			named[keys[k]] = true
			file += app + ",prod," + w.row(app, next[app], keys[k], described, o.OnExisting, &want)
		}
		if size := len(next[app]); o.Prune && want.Failed == failedBefore {
			maps.DeleteFunc(next[app], func(key string, _ item) bool { return !named[key] })
			want.Pruned += size - len(next[app])
		}
	}
	status := events.Success
	if want.Failed > 0 {
		status = map[bool]events.Status{true: events.Partial, false: events.Failed}[o.Partial && want.Failed < want.Total]
	}

	imp := must(w.Admin.Import(w.ctx, upload(file, o)))(w.t)
	if o.DryRun && w.settle(imp, nil).Status == events.Previewed {
		require.Equal(w.t, want, w.settle(imp, nil).Counts, file)
		must(w.Admin.Apply(w.ctx, imp.ID))(w.t)
	}
	if w.IntN(5) == 0 {
		for range w.IntN(4) { // let it get some way
			must(w.Admin.GetImport(w.ctx, imp.ID, 0))(w.t)
		}
		if _, err := w.Admin.Cancel(w.ctx, imp.ID); err == nil {
			require.Equal(w.t, events.Cancelled, w.settle(imp, nil).Status)
			c := w.settle(imp, nil).Counts
			require.Equal(w.t, c.Total, c.Unchanged+c.Skipped+c.NotApplied+c.Failed)
			w.happened["CANCELLED"]++
			return
		} else {
			require.Equal(w.t, events.CodeConflict, client.Code(err))
		}
	}
	if imp = w.settle(imp, nil); status == events.Failed {
		want = events.Counts{Total: want.Total, Unchanged: want.Unchanged, Skipped: want.Skipped, Failed: want.Failed, NotApplied: want.Changed()}
	} else {
		w.commit(imp.ID, next)
	}
	require.Equal(w.t, status, imp.Status, "%+v\n%s", o, file)
	require.Equal(w.t, want, imp.Counts, "%+v\n%s", o, file)
	require.Len(w.t, imp.Errors, want.Failed)
	w.happened[string(status)]++
	w.happened["prune"] += want.Pruned
}

// row makes up one row, applies it to s, counts it, and returns its text from the key on.
func (w *walk) row(app string, s state, key string, described bool, onExisting string, counts *events.Counts) string {
	value, description := pick(w, "1", "2", ""), pick(w, "", "说明")
	hot, secret, action := pick(w, "", "", "yes", "no"), pick(w, "", "", "", "1", "0"), pick(w, "", "", "", "set", "delete")
	if w.IntN(15) == 0 {
		hot = "perhaps"
	}
	old, exists := s[key]
	if !exists {
		old.secret = w.deletedSecrets[app+" "+key]
	}
	w.askedSecret[app+" "+key] = secret == "1"
	now := item{value, old.description, hot == "yes" || (hot == "" && old.hot), secret == "1" || (secret == "" && old.secret)}
	if described {
		now.description = description
	}
	switch counts.Total++; {
	case hot == "perhaps":
		counts.Failed++
	case action == "delete" && exists:
		counts.Deleted++
		delete(s, key)
	case action == "delete", exists && now == old:
		counts.Unchanged++
	case !exists:
		counts.Added++
		s[key] = now
	case onExisting == "skip":
		counts.Skipped++
	case onExisting == "fail", old.secret && value == "" && old.value != "":
		counts.Failed++
	default:
		counts.Updated++
		s[key] = now
	}
	return fmt.Sprintf("%s,%s,%s,%s,%s,%s\n", key, value, hot, secret, action, description)
}

func (w *walk) edit() {
	w.askedSecret = map[string]bool{}
	app, key := pick(w, w.apps...), pick(w, keys...)
	s := w.model.latest(app)
	var done *events.Item
	if now, exists := s[key]; exists && w.IntN(3) == 0 {
		done = must(w.Admin.Delete(w.ctx, app, "prod", key, client.AnyVersion))(w.t)
		delete(s, key)
	} else {
		now.value = pick(w, "1", "3")
		now.secret = now.secret || (!exists && w.deletedSecrets[app+" "+key])
		done, s[key] = w.set(app, "prod", key, now.value), now
	}
	w.commit(done.ImportID, map[string]state{app: s})
	w.happened["edit"]++
}

func (w *walk) rollback() {
	w.askedSecret = map[string]bool{}
	if w.last == "" {
		return
	}
	imp := w.settle(w.Admin.Rollback(w.ctx, w.last, client.FollowUp{}))
	require.Equal(w.t, events.Success, imp.Status, imp.Errors)
	var apps []string
	for _, ns := range imp.Namespaces {
		apps = append(apps, ns.App)
	}
	require.Equal(w.t, slices.Sorted(maps.Keys(w.before)), apps)
	w.commit(imp.ID, w.stillSecret(w.before))
	w.happened["rollback"]++
}

// stillSecret returns earlier states as going back leaves them: a key that is a secret now stays one.
func (w *walk) stillSecret(earlier map[string]state) map[string]state {
	next := map[string]state{}
	for app, then := range earlier {
		next[app] = maps.Clone(then)
		for key, i := range then {
			now, exists := w.model.latest(app)[key]
			i.secret = i.secret || now.secret || (!exists && w.deletedSecrets[app+" "+key])
			next[app][key] = i
		}
	}
	return next
}
