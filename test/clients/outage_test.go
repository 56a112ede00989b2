//go:build stack

package clients

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nacostest"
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

// startCuttable starts a node, which cut takes the database from.
func startCuttable(t *testing.T, more ...nodetest.Option) (node *nodetest.Node, cut func()) {
	connected, disconnect := context.WithCancel(context.Background())
	t.Cleanup(disconnect)
	node = nodetest.Start(t, append(more, nodetest.OnStack(t), func(s *settings.Settings) {
		dsn, err := mysql.ParseDSN(s.MySQLDSN)
		require.NoError(t, err)
		dsn.Addr = forward(connected, t, dsn.Addr)
		s.MySQLDSN = dsn.FormatDSN()
	})...)
	return node, func() {
		disconnect()
		wait.Until(t, "the database is out of reach", func() bool { return node.Store.DB.Ping(t.Context()) != nil })
	}
}

func TestAnApplicationCanStartWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	node, cut := startCuttable(t)
	node.Import(header+"billing,prod,pool.size,10\n", events.ImportOptions{})
	// The client makes both requests at each start.
	fresh := map[string]answer{}
	for _, path := range []string{"/spring/billing/default", "/spring/billing/prod"} {
		fresh[path] = get(t, node, path, basic(nodetest.AdminToken))
		require.Empty(t, fresh[path].header.Get(events.HeaderStale))
	}

	cut()
	for path, before := range fresh {
		stale := get(t, node, path, basic(nodetest.AdminToken))
		require.Equal(t, http.StatusOK, stale.status, "%s: %s", path, stale.body)
		require.Equal(t, "true", stale.header.Get(events.HeaderStale), path)
		require.Equal(t, before.body, stale.body, path)
	}
	require.Equal(t, http.StatusServiceUnavailable, get(t, node, "/spring/shop/prod", basic(nodetest.AdminToken)).status)
}

func TestAnOutageTakesNoClientOfNacosBack(t *testing.T) {
	t.Parallel()
	_, ports := onNacosPorts(t)
	node, cut := startCuttable(t, ports)
	node.Import(header+"billing,base,password,10\n", events.ImportOptions{})
	dial := func() *nacostest.Conn {
		return nacostest.Dial(t, node.Settings.Nacos.Listen, nacostest.Login(t, node.URL, nodetest.AdminToken))
	}
	get := func(dataID string) nacostest.Answer {
		answer, err := dial().Get(nacostest.Config{DataID: dataID})
		require.NoError(t, err)
		return answer
	}
	billing, missing := get("billing.yaml"), get("missing.yaml")
	require.Contains(t, billing.Content, "10")

	cut()
	require.Equal(t, billing, get("billing.yaml"))
	require.Equal(t, missing, get("missing.yaml"))
	require.Equal(t, http.StatusServiceUnavailable, get("unasked.yaml").ErrorCode)
	ahead, err := dial().Listen(nacostest.Config{DataID: "billing.yaml", MD5: "of a later revision"})
	require.NoError(t, err)
	require.Equal(t, nacostest.Answer{ChangedConfigs: []nacostest.Config{}}, ahead)
}

func TestAnOutageMakesNoClientOfApolloSkipAChange(t *testing.T) {
	const secret = "0123456789abcdef"
	t.Setenv("APOLLO_SECRET", secret)
	node, cut := startCuttable(t, func(s *settings.Settings) {
		s.Principals = []auth.Principal{{Name: "app", Admin: true, ApolloSecrets: []string{"env:APOLLO_SECRET"}}}
	})
	node.Import(header+"billing,pro,a,1\n", events.ImportOptions{})
	get := func(releaseKey string) answer {
		path, now := "/apollo/pro/configs/billing/default/application?releaseKey="+releaseKey, fmt.Sprint(time.Now().UnixMilli())
		mac := hmac.New(sha1.New, []byte(secret))
		mac.Write([]byte(now + "\n" + path))
		got, err := fetch(node.URL+path, http.Header{
			"Timestamp": {now}, "Authorization": {"Apollo billing:" + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
		})
		require.NoError(t, err)
		return got
	}
	var fresh struct{ ReleaseKey string }
	require.NoError(t, json.Unmarshal([]byte(get("").body), &fresh))
	cut()
	require.Equal(t, []int{200, 304, 503}, []int{get("").status, get(fresh.ReleaseKey).status, get("another").status})
}
