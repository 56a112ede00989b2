//go:build stack && unix

package reading

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

func TestAReaderOutlastsItsDatabase(t *testing.T) {
	t.Parallel()
	private := stacktest.Private(t, stacktest.Only(stacktest.MySQLServer))
	brokers, prefix := stacktest.Kafka(t)
	c := cluster.On(t, private.DSN(), brokers, prefix, "SLUICE_KAFKA_PARTITIONS=2")
	c.Configure("principals: [{name: late, tokens: ['" + auth.Hash("late") + "'], grants: [{app: '*', env: '*', allow: [reveal]}]}]")
	writer, r := c.Start("").Admin, server{t, c.Start("reader").URL}
	publish := func(rows string) {
		file := client.Upload{Name: "a.csv", Content: strings.NewReader(header + rows)}
		imp := nodetest.Settle(t, writer)(writer.Import(t.Context(), file))
		require.Equal(t, events.Success, imp.Status)
	}
	publish("application,base,a,1\nshop,prod,b,1\nshop,prod,db.password,hunter2\nunread,prod,a,1\n" +
		"mysql,prod,host,db1\nbilling,base,sluice.include,mysql\n")
	resolved := r.get(admin, "/resolved/shop/prod")
	// The reader comes to hold only one half of this import.
	publish("application,base,a,2\nshop,prod,b,2\n")
	held := map[string]answer{"/resolved/shop/prod": resolved}
	for _, path := range []string{"/configs/application/base", "/configs/application/base/items/a", "/resolved/billing/prod"} {
		held[path] = r.get(admin, path)
	}
	goClient, err := client.New(r.url, admin)
	require.NoError(t, err)
	during := func() {
		layers, err := goClient.Resolved(t.Context(), "shop", "prod")
		require.NoError(t, err)
		require.True(t, layers.Stale)
		for path, want := range held {
			want.stale = true
			require.Equal(t, want, r.get(admin, path))
		}
		require.Equal(t, 200, r.fetch("", "/readyz").status)
		require.Equal(t, 503, r.get(admin, "/configs/unread/prod").status)
		require.Equal(t, 503, r.get("late", "/resolved/shop/prod").status, "its reveal cannot be recorded")
		require.Equal(t, answer{status: 304, stale: true}, r.get(admin, "/configs/application/base?after=2&wait=10ms"))
		asked := time.Now()
		require.Equal(t, answer{status: 304, stale: true}, r.get(admin, "/configs/application/base?after=9&wait=300ms"))
		require.GreaterOrEqual(t, time.Since(asked), 300*time.Millisecond, "a watcher that is ahead waits too")
		const ahead = `"2.0.0.2"`
		require.Equal(t, answer{status: 304, stale: true, etag: ahead}, r.get(admin, "/resolved/shop/prod", "If-None-Match", ahead))
	}
	mysql := private.Process(stacktest.MySQLServer)
	require.NoError(t, mysql.Signal(syscall.SIGSTOP))
	during()
	private.Kill(stacktest.MySQLServer)
	during()

	private.Start(stacktest.MySQLServer)
	wait.Until(t, "the reader is fresh again", func() bool { return !r.get(admin, "/resolved/shop/prod").stale })
	require.Equal(t, `"2.0.0.2"`, r.get("late", "/resolved/shop/prod").etag)
}
