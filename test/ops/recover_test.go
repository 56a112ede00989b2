//go:build stack

package ops

import (
	"context"
	"database/sql"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// site is a server whose database can be backed up, and restored in place while its caches run on.
type site struct {
	t       *testing.T
	cluster *cluster.Cluster
	server  *cluster.Process
}

// onEachMode runs a test on the embedded default, and on MySQL and Kafka.
func onEachMode(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		c := cluster.Embedded(t)
		test(t, &site{t, c, c.Start("")})
	})
	t.Run("mysql", func(t *testing.T) {
		c := newCluster(t)
		test(t, &site{t, c, c.Start("")})
	})
}

// backUp returns a function that stops the server and restores the backup.
func (s *site) backUp() (restore func()) {
	t := s.t
	if s.cluster.DSN == "" {
		live, backup := filepath.Join(s.cluster.Dir, "data", "sluice.db"), filepath.Join(t.TempDir(), "sluice.db")
		db, err := sql.Open("sqlite", live)
		require.NoError(t, err)
		defer db.Close()
		execute(t, db, "VACUUM INTO '"+backup+"'")
		return func() {
			s.server.Kill()
			require.NoError(t, os.RemoveAll(live+"-wal"))
			require.NoError(t, os.RemoveAll(live+"-shm"))
			output(t, exec.Command("cp", backup, live))
		}
	}
	cfg, err := mysql.ParseDSN(s.cluster.DSN)
	require.NoError(t, err)
	program, login := stacktest.Getenv(t, "STACK_MYSQL_CLIENT"), "--defaults-file="+stacktest.Getenv(t, "STACK_MYSQL_DEFAULTS_FILE")
	dump := exec.Command(program+"dump", login, "--single-transaction", "--hex-blob", "--set-gtid-purged=OFF", cfg.DBName)
	if filepath.Base(program) == "mariadb" {
		dump = exec.Command(program+"-dump", login, "--single-transaction", "--hex-blob", cfg.DBName)
	}
	backup := output(t, dump)
	return func() {
		s.server.Kill()
		load := exec.Command(program, login, cfg.DBName)
		load.Stdin = strings.NewReader(backup)
		output(t, load)
	}
}

func (s *site) start() {
	s.server.Launch()
	s.server.AwaitReady()
}

func (s *site) recover() {
	require.Contains(s.t, output(s.t, s.cluster.Command("recover")), "Moved")
}

func (s *site) set(app, key, value string) {
	_, err := s.server.Admin.Set(s.t.Context(), app, "prod", key, events.Edit{Value: value}, client.AnyVersion)
	require.NoError(s.t, err)
}

// follow starts a polling cache and, if there is a Kafka, one that follows it and fetches unasked once in each refresh.
func (s *site) follow(app string, refresh time.Duration) (caches []*client.Cache) {
	var running sync.WaitGroup
	s.t.Cleanup(running.Wait)
	add := func(feed func(*client.Cache, context.Context)) {
		cache := client.NewCache(s.server.Admin, client.CacheConfig{App: app, Env: "prod", Refresh: refresh})
		running.Go(func() { feed(cache, s.t.Context()) })
		caches = append(caches, cache)
	}
	add((*client.Cache).Poll)
	if s.cluster.DSN != "" {
		kafka := client.Kafka{Brokers: s.cluster.Brokers, Topic: s.cluster.Prefix + bus.ConfigChanged}
		add(func(cache *client.Cache, ctx context.Context) { cache.FollowKafka(ctx, kafka) })
	}
	return caches
}

func (s *site) awaitValues(caches []*client.Cache, want map[string]string) {
	s.t.Helper()
	for _, cache := range caches {
		wait.Until(s.t, "a cache to have the values", func() bool {
			got := map[string]string{}
			for key, entry := range cache.Snapshot().All() {
				got[key] = entry.Value
			}
			return maps.Equal(got, want)
		})
	}
}

func TestRecoverBringsCachesBackToTheBackup(t *testing.T) {
	onEachMode(t, func(t *testing.T, s *site) {
		caches := s.follow("shop", time.Hour)
		s.set("shop", "a", "kept")
		restore := s.backUp()
		loseSomeChanges := func() {
			s.set("shop", "a", "lost")
			s.set("shop", "b", "lost")
			s.awaitValues(caches, map[string]string{"a": "lost", "b": "lost"})
			restore()
		}

		loseSomeChanges()
		s.recover()
		s.recover()
		s.start()
		s.awaitValues(caches, map[string]string{"a": "kept"})

		// The same backup again, and this time beside a server that has begun to use the old numbers.
		loseSomeChanges()
		s.start()
		s.set("shop", "c", "early")
		s.recover()
		s.awaitValues(caches, map[string]string{"a": "kept", "c": "early"})
		s.set("shop", "a", "new")
		s.awaitValues(caches, map[string]string{"a": "new", "c": "early"})
	})
}
