// Package cluster runs the real binary as separate processes on loopback, for the
// end-to-end tests, the fault tests and the benchmarks.
package cluster

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/keytest"
	"github.com/sluice/sluice/test/stacktest"
)

// AdminToken is the admin's token in every cluster.
const AdminToken = "admin-token-for-tests"

// Root is the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

var built sync.Map

// Binary builds sluice, with build tags, once for each test process. An unchanged one is not linked again.
func Binary(t testing.TB, tags ...string) string {
	t.Helper()
	path := filepath.Join(Root(), "bin", strings.Join(append([]string{"test"}, tags...), "-"), "sluice")
	if _, done := built.Load(path); done {
		return path
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	lock := flock.New(path + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()
	build := exec.Command("go", "build", "-buildvcs=false", "-tags", strings.Join(tags, ","), "-o", path, "./cmd/sluice")
	build.Dir = Root()
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	built.Store(path, true)
	return path
}

// Cluster is the settings that a group of processes share.
type Cluster struct {
	Binary string
	// Dir holds the blobs, the logs and an embedded cluster's data.
	Dir string
	// Env is added to every process's environment. A later entry wins.
	Env []string
	// DSN, Brokers and Prefix are empty in an embedded cluster.
	DSN     string
	Brokers []string
	Prefix  string

	t testing.TB
}

// Embedded returns a cluster of the embedded default, which has room for one process.
func Embedded(t testing.TB, env ...string) *Cluster {
	dir := t.TempDir()
	return &Cluster{Binary: Binary(t), Dir: dir, t: t, Env: append([]string{
		"SLUICE_ADMIN_TOKEN=" + AdminToken, "SLUICE_TOKEN=" + AdminToken, "SLUICE_DATA_DIR=" + filepath.Join(dir, "data"),
	}, env...)}
}

// New returns a cluster with a database and topics of its own on the local stack.
func New(t testing.TB, env ...string) *Cluster {
	dsn := stacktest.MySQL(t)
	brokers, prefix := stacktest.Kafka(t)
	return On(t, dsn, brokers, prefix, env...)
}

// On returns a cluster on the given servers.
func On(t testing.TB, dsn string, brokers []string, prefix string, env ...string) *Cluster {
	c := Embedded(t)
	c.DSN = dsn
	c.Brokers = brokers
	c.Prefix = prefix
	c.Env = slices.Concat(c.Env, []string{
		"SLUICE_MYSQL_DSN=" + dsn, "SLUICE_KAFKA_BROKERS=" + strings.Join(brokers, ","), "SLUICE_TOPIC_PREFIX=" + prefix,
		"SLUICE_BLOB_URL=file://" + c.Blobs(), "SLUICE_SECRETS_KEY=" + keytest.Master,
	}, env)
	return c
}

// Blobs is the folder of the blob store, unless the cluster is embedded.
func (c *Cluster) Blobs() string { return filepath.Join(c.Dir, "blobs") }

// Configure gives the processes that start from now on a settings file.
func (c *Cluster) Configure(yaml string) {
	path := filepath.Join(c.Dir, "sluice.yaml")
	require.NoError(c.t, os.WriteFile(path, []byte(yaml), 0o600))
	c.Env = append(c.Env, "SLUICE_CONFIG="+path)
}

// Command returns a command of the binary that sees the cluster's SLUICE_* variables and no others.
func (c *Cluster) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.Binary, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SLUICE_") }), c.Env...)
	dieWithParent(cmd)
	return cmd
}

// Run runs a command to its end.
func (c *Cluster) Run(args ...string) (stdout, stderr string, status int) {
	c.t.Helper()
	var out, errs bytes.Buffer
	cmd := c.Command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(c.t, err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}
