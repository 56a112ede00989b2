//go:build stack

package ops

import (
	"bufio"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

var movedRows = flag.Int("moved-rows", 30_000, "how many rows the data folder has")

// digestOf stands for the name and the content of every file in a folder.
func digestOf(t *testing.T, dir string) map[string][32]byte {
	files := map[string][32]byte{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(path)
			files[path] = sha256.Sum256(content)
		}
		return err
	}))
	return files
}

// everything is what an installation's commands say of its revisions, secrets, imports and audit records.
func everything(t *testing.T, c *cluster.Cluster, server *cluster.Process, until time.Time) (said []string) {
	t.Helper()
	say := func(args ...string) {
		cmd := c.Command(append(args, "--json")...)
		cmd.Env = append(cmd.Env, "SLUICE_SERVER="+server.URL)
		said = append(said, fmt.Sprintf("%v %x", args, sha256.Sum256([]byte(output(t, cmd)))))
	}
	say("audit", "--until", until.Format(time.RFC3339Nano), "--limit", "1000")
	say("imports", "--limit", "1000")
	say("history", "vault", "prod", "db.password", "--reveal")
	for revision := range 3 {
		say("get", "vault", "prod", "--reveal", "--revision", fmt.Sprint(revision+1))
	}
	say("get", "shop", "prod", "--revision", "1")
	say("get", "shop", "prod")
	return said
}

func TestADataFolderMovesToMySQLWhileAWatcherRuns(t *testing.T) {
	to, from := newCluster(t), cluster.Embedded(t)
	folder := filepath.Join(from.Dir, "data")
	for _, c := range []*cluster.Cluster{from, to} {
		c.Configure("protect: [{app: ledger, env: prod}]")
	}
	old := from.Start("")
	mustImport(t, old.Admin, upload(*movedRows, "first"))
	mustImport(t, old.Admin, upload(10, "第二"))
	run := func(c *cluster.Cluster, want int, args ...string) string {
		t.Helper()
		stdout, stderr, status := c.Run(args...)
		require.Equal(t, want, status, stdout+stderr)
		return stdout + stderr
	}
	through := func(c *cluster.Cluster, server *cluster.Process) *cluster.Cluster {
		remote := *c
		remote.Env = append(slices.Clone(c.Env), "SLUICE_SERVER="+server.URL)
		return &remote
	}
	for _, value := range []string{"one", "two", "three"} {
		run(through(from, old), 0, "set", "vault", "prod", "db.password", value)
	}
	id := regexp.MustCompile(`[0-9a-f-]{36}`).FindString
	proposal := id(run(through(from, old), 4, "set", "ledger", "prod", "api.token", "proposed"))
	schedule := id(run(through(from, old), 6, "set", "shop", "dev", "later", "1", "--at", "24h"))
	watcher := client.NewCache(old.Admin, client.CacheConfig{App: "vault", Env: "prod", Layers: true})
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	watching.Go(func() { watcher.Poll(t.Context()) })
	<-watcher.Loaded()
	until := time.Now()
	before := everything(t, from, old, until)

	move := []string{"migrate", "--from-data-dir", folder}
	require.Contains(t, run(to, 1, move...), "is being served")
	require.Zero(t, old.Stop())
	files := digestOf(t, folder)
	early := to.Start("")
	wait.Until(t, "its services are at work", func() bool {
		return count(t, openMySQL(t, to.DSN), "duties WHERE seq = 1 AND epoch > 0") > 0
	})
	require.Contains(t, run(to, 1, move...), "services are running on the target")
	require.Zero(t, early.Stop())

	// The first run is killed half way through the rows. A lock keeps it from finishing before that.
	db := openMySQL(t, to.DSN)
	lock, err := db.Begin()
	require.NoError(t, err)
	_, err = lock.Exec("INSERT INTO watermarks (id) VALUES (1)")
	require.NoError(t, err)
	wait.Until(t, "a run begins", func() bool {
		cmd := to.Command(move...)
		progress, err := cmd.StderrPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
		for lines := bufio.NewScanner(progress); lines.Scan(); {
			if lines.Text() == "copying rows: 50%" {
				return true
			}
		}
		return false
	})
	require.Contains(t, run(to, 1, "serve", "--listen", "127.0.0.1:0"), "unfinished copy of a data folder")
	require.NoError(t, lock.Rollback())
	execute(t, db, "UPDATE audit SET rev = rev + 1 WHERE app = 'vault'")
	require.Contains(t, run(to, 1, move...), "the copy of the table audit differs")
	execute(t, db, "UPDATE audit SET rev = rev - 1 WHERE app = 'vault'")
	require.Contains(t, run(to, 0, move...), "Copied and checked")
	require.Contains(t, run(to, 0, move...), "moved here already")
	require.Equal(t, files, digestOf(t, folder))

	// The folder's key is gone, and the services take the old address.
	require.NoError(t, os.RemoveAll(folder))
	server := to.Start("")
	require.Equal(t, before, everything(t, to, server, until))
	server.Kill()
	server.Launch("SLUICE_LISTEN=" + strings.TrimPrefix(old.URL, "http://"))
	server.URL = old.URL
	server.AwaitReady()
	remote := through(to, server)
	run(remote, 0, "set", "vault", "prod", "db.password", "four")
	wait.Until(t, "the watcher hears", func() bool { entry, _ := watcher.Snapshot().Get("db.password"); return entry.Value == "four" })
	run(remote, 0, "approve", proposal, "--emergency", "moved")
	require.Equal(t, "proposed\n", run(remote, 0, "get", "ledger", "prod", "api.token", "--reveal"))
	require.Contains(t, run(remote, 0, "imports", schedule, "--changes"), "later")
	require.Contains(t, run(remote, 0, "imports", "--status", "scheduled"), schedule)

	other, used := cluster.Embedded(t), cluster.New(t)
	run(other, 0, "set", "a", "b", "c", "d")
	require.Contains(t, run(to, 1, "migrate", "--from-data-dir", filepath.Join(other.Dir, "data")), "a copy of another folder")
	mustImport(t, used.Start("").Admin, upload(1, "v"))
	require.Contains(t, run(used, 1, "migrate", "--from-data-dir", filepath.Join(other.Dir, "data")), "already has data")
}

func TestACacheWithARevisionThatTheServerNeverHadGetsTheCurrentOne(t *testing.T) {
	onEachMode(t, func(t *testing.T, s *site) {
		s.set("shop", "a", "backed up")
		restore := s.backUp()
		s.set("shop", "a", "lost")
		s.set("shop", "b", "lost")
		layered := client.NewCache(s.server.Admin, client.CacheConfig{App: "shop", Env: "prod", Layers: true})
		var running sync.WaitGroup
		t.Cleanup(running.Wait)
		running.Go(func() { layered.Poll(t.Context()) })
		caches := append(s.follow("shop", 200*time.Millisecond), layered)
		s.awaitValues(caches, map[string]string{"a": "lost", "b": "lost"})
		restore()
		s.start()
		s.awaitValues(caches, map[string]string{"a": "backed up"})
		s.set("shop", "c", "new")
		s.awaitValues(caches, map[string]string{"a": "backed up", "c": "new"})
	})
}
