//go:build stack

package clients

import (
	"context"
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

// forward passes connections on to an address until ctx ends, and then cuts them. It returns its own address.
func forward(ctx context.Context, t *testing.T, address string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	context.AfterFunc(ctx, func() { listener.Close() })
	pipe := func(to, from net.Conn) {
		defer to.Close()
		context.AfterFunc(ctx, func() { from.Close() })
		_, _ = io.Copy(to, from) // it ends with either connection
	}
	go func() {
		for {
			in, err := listener.Accept()
			if err != nil {
				return
			}
			out, err := net.Dial("tcp", address)
			if err != nil {
				in.Close()
				continue
			}
			go pipe(in, out)
			go pipe(out, in)
		}
	}()
	return listener.Addr().String()
}

func TestAnApplicationCanStartWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	connected, cut := context.WithCancel(context.Background())
	t.Cleanup(cut)
	node := nodetest.Start(t, nodetest.OnStack(t), func(s *settings.Settings) {
		dsn, err := mysql.ParseDSN(s.MySQLDSN)
		require.NoError(t, err)
		dsn.Addr = forward(connected, t, dsn.Addr)
		s.MySQLDSN = dsn.FormatDSN()
	})
	node.Import(header+"billing,prod,pool.size,10\n", events.ImportOptions{})
	// The client makes both requests at each start.
	fresh := map[string]answer{}
	for _, path := range []string{"/spring/billing/default", "/spring/billing/prod"} {
		fresh[path] = get(t, node, path, basic(nodetest.AdminToken))
		require.Empty(t, fresh[path].header.Get(events.HeaderStale))
	}

	cut()
	wait.Until(t, "the database is out of reach", func() bool { return node.Store.DB.Ping(t.Context()) != nil })
	for path, before := range fresh {
		stale := get(t, node, path, basic(nodetest.AdminToken))
		require.Equal(t, http.StatusOK, stale.status, "%s: %s", path, stale.body)
		require.Equal(t, "true", stale.header.Get(events.HeaderStale), path)
		require.Equal(t, before.body, stale.body, path)
	}
	require.Equal(t, http.StatusServiceUnavailable, get(t, node, "/spring/shop/prod", basic(nodetest.AdminToken)).status)
}
