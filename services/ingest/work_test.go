package ingest

import (
	"context"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/source"
	"github.com/sluice/sluice/test/keytest"
)

// buggy is a bus that panics whenever it is given something to send.
type buggy struct{ bus.Bus }

func (buggy) Ping(context.Context) error { return nil }

func (buggy) Publish(string, ...*message.Message) error { panic("a bug") }

func TestAPanicFailsItsImportAndNotTheProcess(t *testing.T) {
	ctx, log := t.Context(), slog.New(slog.DiscardHandler)
	file, err := db.OpenSQLite(filepath.Join(t.TempDir(), "sluice.db"), prometheus.NewRegistry())
	require.NoError(t, err)
	stored := store.New(file, view.Reporter{}, log, prometheus.NewRegistry())
	keytest.Unlock(t, stored.Keys())
	defer stored.Close()
	require.NoError(t, stored.Migrate(ctx))
	folder, err := blobs.OpenDir(t.TempDir())
	require.NoError(t, err)
	principals, err := auth.NewDirectory("token", nil)
	require.NoError(t, err)
	s := New(Config{
		Store: stored, Blobs: folder, Bus: buggy{}, Principals: principals, Import: settings.Defaults().Import, Log: log,
		Policy: func() policy.Policy { return policy.Policy{} },
	})

	imp := NewImport(events.KindFile, model.Actor{Name: auth.AdminName}, "", events.ImportOptions{})
	key, _, err := s.StoreInput(ctx, imp, strings.NewReader("app,env,key,value\nshop,prod,a,1\n"))
	require.NoError(t, err)
	imp.Input = source.Input(source.File(key))
	_, err = s.Accept(ctx, imp)
	require.NoError(t, err)
	_, err = s.dispatch(ctx)
	require.NoError(t, err)
	s.workers.Wait()
	swept, err := stored.Sweep(ctx, imp.Seq, &store.SweepCursor{})
	require.NoError(t, err)
	require.True(t, swept)

	imp, err = stored.Import(ctx, imp.ID)
	require.NoError(t, err)
	require.Equal(t, events.Failed, imp.Status)
	require.Contains(t, imp.ErrorMessage, "a bug in Sluice")
}
