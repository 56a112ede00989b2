package retention_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

func TestARunningNodeTrimsHistoryAndRefusesWhatIsGone(t *testing.T) {
	r := start(t, func(s *settings.Settings) {
		s.Retention.Interval, s.Retention.History, s.Retention.KeepRevisions = time.Second, day, 1
	})
	ctx, settle := t.Context(), nodetest.Settle(t, r.Admin)
	var imports []*events.Import
	for n := range 3 {
		imports = append(imports, r.Import(fmt.Sprintf("%sshop,prod,a,%d\nshop,prod,b,same\n", header, n+1), events.ImportOptions{}))
	}
	r.awaitEvents()
	r.age(2 * day)
	wait.Until(t, "old versions are removed", func() bool { return r.count("versions") == 3 })

	_, err := r.Admin.Namespace(ctx, "shop", "prod", client.Read{Revision: 1})
	require.Equal(t, events.CodeGone, client.Code(err))
	refused := settle(r.Admin.Rollback(ctx, imports[1].ID, client.FollowUp{Force: true}))
	require.Equal(t, events.Failed, refused.Status)
	require.Contains(t, refused.ErrorMessage, "retention has removed")
	require.Equal(t, events.Success, settle(r.Admin.Rollback(ctx, imports[2].ID, client.FollowUp{})).Status)
	ns, err := r.Admin.Namespace(ctx, "shop", "prod", client.Read{})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"a": "2", "b": "same"}, values(ns))
}

func values(ns *events.Namespace) map[string]string {
	all := map[string]string{}
	for _, item := range ns.Items {
		all[item.Key] = *item.Value
	}
	return all
}

// stateAt has keys that never change, keys that always do, and keys that come and go with the same value.
func stateAt(revision int64) map[string]string {
	state := map[string]string{}
	for n := range int64(600) {
		switch key := fmt.Sprint("key", n); {
		case n%3 == 0:
			state[key] = "fixed"
		case n%3 == 1:
			state[key] = fmt.Sprint(revision)
		case (n/3+revision)%3 != 0:
			state[key] = "back again"
		}
	}
	return state
}

func TestConcurrentImportsAndReadsLoseNoLiveItem(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Import.BatchRows = 150 })
	const revisions = 12
	// No setting allows so short a history. It keeps the floor at the heels of every read.
	ages := settings.Retention{History: time.Millisecond}
	var removed, whole atomic.Int64
	busy, stop := context.WithCancel(t.Context())
	var background errgroup.Group
	repeat := func(step func() error) {
		background.Go(func() error {
			for ; busy.Err() == nil; time.Sleep(5 * time.Millisecond) {
				if err := step(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	defer func() { stop(); assert.NoError(t, background.Wait()) }()
	for range 2 { // as when a paused process wakes beside the lease's new holder
		service := r.service(ages)
		repeat(func() error {
			counts, err := service.Pass(t.Context())
			removed.Add(counts["versions"])
			return err
		})
	}
	var published atomic.Int64
	for behind := range int64(2) {
		repeat(func() error {
			latest := published.Load()
			ns, err := r.Admin.Namespace(t.Context(), "shop", "prod", client.Read{Revision: behind * max(latest-1, 0)})
			if code := client.Code(err); code == events.CodeGone || (code == events.CodeNotFound && latest == 0) {
				return nil
			} else if err == nil && assert.Equal(t, stateAt(ns.Revision), values(ns), "revision %d", ns.Revision) {
				whole.Add(1)
			}
			return err
		})
	}

	for revision := int64(1); revision <= revisions; revision++ {
		var file strings.Builder
		for key, value := range stateAt(revision) {
			fmt.Fprintf(&file, "shop,prod,%s,%s\n", key, value)
		}
		require.Equal(t, events.Success, r.Import(header+file.String(), events.ImportOptions{Prune: true}).Status)
		published.Store(revision)
		reads := whole.Load()
		wait.Until(t, "another read is whole", func() bool { return whole.Load() > reads })
	}
	require.Positive(t, removed.Load(), "retention never ran beside the imports")
	wait.Until(t, "old versions are removed", func() bool { return r.count("versions") == len(stateAt(revisions)) })
	ns, err := r.Admin.Namespace(t.Context(), "shop", "prod", client.Read{})
	require.NoError(t, err)
	require.Equal(t, stateAt(revisions), values(ns))
	t.Logf("%d versions removed beside %d whole reads", removed.Load(), whole.Load())
}
