// Package nodetest runs every service inside a test's own process, behind a real
// HTTP listener on loopback.
package nodetest

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/keytest"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// AdminToken is the admin's token.
const AdminToken = "admin-token-for-tests"

// Option changes the settings.
type Option func(*settings.Settings)

// OnStack moves a node to a MySQL database and Kafka topics of its own.
func OnStack(t testing.TB) Option {
	dsn := stacktest.MySQL(t)
	brokers, prefix := stacktest.Kafka(t)
	dir := t.TempDir()
	return func(s *settings.Settings) {
		s.MySQLDSN, s.BlobURL, s.Secrets.Key = dsn, "file://"+dir, keytest.Master
		s.Kafka.Brokers, s.Kafka.TopicPrefix, s.Kafka.Partitions = brokers, prefix, 3
	}
}

// Node is a running node.
type Node struct {
	*node.Node
	URL string
	// Admin calls the API as the admin.
	Admin *client.Client
	// Stop shuts the node down before the test ends.
	Stop func()

	t testing.TB
}

// Start starts an embedded node, unless an option says otherwise. It stops when the test ends.
func Start(t testing.TB, options ...Option) *Node {
	t.Helper()
	return StartOnly(t, node.Services, options...)
}

// StartOnly is Start for some of the services.
func StartOnly(t testing.TB, services []string, options ...Option) *Node {
	t.Helper()
	s := settings.Defaults()
	s.DataDir, s.Listen, s.AdminToken, s.LogLevel = t.TempDir(), "127.0.0.1:0", AdminToken, slog.LevelWarn
	for _, option := range options {
		option(&s)
	}
	opened, err := node.Open(t.Context(), s, "test", slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: s.LogLevel})))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, opened.Close()) })
	server, err := opened.Listen(services)
	require.NoError(t, err)
	n := &Node{Node: opened, URL: server.URL, t: t}
	n.Stop = sync.OnceFunc(func() {
		require.NoError(t, server.Shutdown())
		require.NoError(t, opened.Close())
	})
	t.Cleanup(n.Stop)
	require.NoError(t, server.Prepare(t.Context()))
	server.Work()
	n.Admin = n.As(AdminToken)
	return n
}

// As returns a client that sends token.
func (n *Node) As(token string) *client.Client {
	c, err := client.New(n.URL, token)
	require.NoError(n.t, err)
	return c
}

// Import uploads a CSV text as the admin, and returns the import once it has settled.
func (n *Node) Import(csv string, options events.ImportOptions) *events.Import {
	n.t.Helper()
	return Settle(n.t, n.Admin)(n.Admin.Import(n.t.Context(),
		client.Upload{Name: "test.csv", Content: strings.NewReader(csv), Options: options}))
}

// Settle returns a function that takes the result of starting an import, and waits for that import.
func Settle(t testing.TB, c *client.Client) func(*events.Import, error) *events.Import {
	return func(imp *events.Import, err error) *events.Import {
		t.Helper()
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), wait.Patience)
		defer cancel()
		imp, err = c.Await(ctx, imp.ID, nil)
		require.NoError(t, err)
		return imp
	}
}
