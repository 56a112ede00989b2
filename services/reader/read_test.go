package reader

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/audit"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/test/keytest"
	"github.com/sluice/sluice/test/wait"
)

var shop, shared = model.Name{App: "shop", Env: "prod"}, model.Name{App: model.SharedApp, Env: model.BaseEnv}

// rig is a reader with no server in front of it.
type rig struct {
	*Service
	t          *testing.T
	principals *auth.Directory
}

func newRig(t *testing.T) *rig {
	log, metrics, defaults := slog.New(slog.DiscardHandler), prometheus.NewRegistry(), settings.Defaults()
	file, err := db.OpenSQLite(filepath.Join(t.TempDir(), "sluice.db"), metrics)
	require.NoError(t, err)
	stored := store.New(file, view.Reporter{}, log, metrics)
	keytest.Unlock(t, stored.Keys())
	require.NoError(t, stored.Migrate(t.Context()))
	s := New(Config{
		Reader: defaults.Reader, Limits: defaults.Limits, Store: stored, Audit: audit.New(stored, log), Log: log, Metrics: metrics,
	})
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, s.Run(t.Context())) })
	t.Cleanup(func() { running.Wait(); require.NoError(t, stored.Close()) })
	return &rig{s, t, auth.EmptyDirectory()}
}

func (r *rig) publish(name model.Name, item model.Item) {
	_, err := r.Store.PublishSmall(r.t.Context(), []store.Small{{
		Import: &model.Import{ID: uuid.NewString()}, Keys: map[model.Name][]string{name: {item.Key}},
		Plan: func(namespaces map[model.Name]model.Namespace, _ *store.Loaded) ([]model.Staged, error) {
			item.Version = namespaces[name].Revision + 1
			return []model.Staged{{NamespaceID: namespaces[name].ID, Item: item}}, nil
		},
	}})
	require.NoError(r.t, err)
}

// readAs gives the principal app some grants in place of its last, and returns its read of shop in prod.
func (r *rig) readAs(grants ...auth.Grant) Read {
	next, err := auth.NewDirectory("token", []auth.Principal{{Name: "app", Tokens: []string{auth.Hash("app")}, Grants: grants}})
	require.NoError(r.t, err)
	r.principals.Replace(next)
	caller := Caller{Principal: r.principals.ByName("app"), Stopping: r.t.Context()}
	return Read{Caller: caller, Stack: layers.Of(shop.App, shop.Env)}
}

func grant(app, env string, action auth.Action) auth.Grant {
	return auth.Grant{App: app, Env: env, Allow: []auth.Action{action}}
}

func TestWhichGrantsAResolvedReadNeeds(t *testing.T) {
	r := newRig(t)
	r.publish(shared, model.Item{Key: "region", Value: "eu"})
	r.publish(shop, model.Item{Key: "password", Value: "pw", Secret: true})
	readShared := grant(shared.App, shared.Env, auth.Read)
	for name, c := range map[string]struct {
		grants  []auth.Grant
		refusal string
	}{
		"all that exists":        {[]auth.Grant{readShared, grant("shop", "prod", auth.Reveal)}, ""},
		"only the shared layer":  {[]auth.Grant{readShared}, "no read grant on shop/prod"},
		"only another env":       {[]auth.Grant{readShared, grant("shop", "dev", auth.Reveal)}, "no read grant on shop/prod"},
		"not the shared layer":   {[]auth.Grant{grant("shop", "*", auth.Reveal)}, "no read grant on application/base"},
		"no reveal for a secret": {[]auth.Grant{grant("*", "*", auth.Read)}, "no reveal grant on shop/prod"},
	} {
		v, err := r.Resolve(t.Context(), r.readAs(c.grants...))
		if c.refusal != "" {
			assert.ErrorContains(t, err, c.refusal, name)
			continue
		}
		require.NoError(t, err, name)
		items, err := Collect(t.Context(), v.Layers)
		v.Close()
		require.NoError(t, err, name)
		require.Len(t, items, 2, name)
		assert.Equal(t, []string{"pw", "eu"}, []string{items[0].Value, items[1].Value}, name)
	}
}

func TestWhatEndsAWait(t *testing.T) {
	for name, c := range map[string]struct {
		happen   func(r *rig, stop func())
		revision int64
		err      error
	}{
		"a publish":          {func(r *rig, _ func()) { r.publish(shop, model.Item{Key: "b"}) }, 2, nil},
		"the process's end":  {func(_ *rig, stop func()) { stop() }, 1, nil},
		"a change of access": {func(r *rig, _ func()) { r.readAs(grant("other", "*", auth.Read)) }, 0, auth.ErrOutdated},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.publish(shop, model.Item{Key: "a"})
			stopping, stop := context.WithCancel(t.Context())
			defer stop()
			q := r.readAs(grant("*", "*", auth.Read))
			q.Wait, q.Stopping = time.Hour, stopping
			q.Unchanged = func(layers []model.Namespace) bool { return layers[len(layers)-1].Revision == 1 }
			var v *View
			var err error
			var waiting sync.WaitGroup
			waiting.Go(func() { v, err = r.Await(t.Context(), q) })
			wait.Until(t, "the read waits", func() bool { return r.watchers.Taken() == 1 })

			c.happen(r, stop)
			waiting.Wait()
			require.Equal(t, c.err, err)
			if err == nil {
				assert.Equal(t, c.revision, v.Namespaces[len(v.Namespaces)-1].Revision)
				v.Close()
			}
			assert.Zero(t, r.watchers.Taken())
		})
	}
}
