//go:build stack

package clients

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
)

func TestApollosClientsLoadHearChangesAndOutlastARestart(t *testing.T) {
	const secret = apolloSecret
	t.Setenv("BILLING_APOLLO_SECRET", secret)
	example, err := settings.Load(filepath.Join(cluster.Root(), "examples", "apollo", "sluice.yaml"), nil)
	require.NoError(t, err)
	classpath, port := build(t, "examples/apollo"), stacktest.FreePort(t)
	same := []nodetest.Option{nodetest.OnStack(t), func(s *settings.Settings) {
		s.Listen, s.Principals = fmt.Sprint("127.0.0.1:", port), example.Principals
		included := auth.Grant{App: "mysql", Env: "*", Allow: []auth.Action{auth.Reveal}}
		s.Principals[0].Grants = append(s.Principals[0].Grants, included)
	}}
	node := nodetest.Start(t, same...)
	publish := func(app, env, value string) {
		imp := node.Import(fmt.Sprintf("app,env,key,value\n%s,%s,pool.size,%s\n", app, env, value), events.ImportOptions{})
		require.Equal(t, events.Success, imp.Status)
	}
	follow := func(secret string) *process {
		return startJava(t, classpath, nil, "-Dapp.id=billing", "-Dapollo.cache-dir="+t.TempDir(), "-Dapollo.cluster=blue", "-Dfile.encoding=UTF-8",
			"-Dapollo.meta="+node.URL+"/apollo/pro", "-Dapollo.access-key.secret="+secret, "Follow")
	}

	publish("application", "base", "1")
	java, stranger := follow(secret), follow(strings.ToUpper(secret))
	agollo := startProcess(t, nil, buildGo(t, "agollo"), node.URL+"/apollo/pro", secret)
	java.prints("pool.size=1 from REMOTE")
	agollo.prints("has [1]")
	stranger.prints("pool.size=unset")

	// Only a notification can bring these, since the client fetches by itself every five minutes.
	var delays []time.Duration
	for _, layer := range [][2]string{{"billing", "base"}, {"application", "pro"}, {"billing", "pro"}, {"application", "pro.blue"}} {
		value := layer[0] + "/" + layer[1]
		publish(layer[0], layer[1], value)
		published := time.Now()
		java.prints("pool.size=" + value + " from REMOTE")
		delays = append(delays, time.Since(published))
	}
	t.Log("from each publish until the listener ran:", delays)
	// The client starts to poll only after two seconds, and a busy machine can delay any one change.
	require.Less(t, slices.Min(delays), time.Second)

	agollo.prints("has [billing/pro]")

	// The client follows a change of includes.
	node.Import("app,env,key,value\nmysql,pro.blue,pool.size,included\nbilling,base,sluice.include,mysql\n",
		events.ImportOptions{})
	java.prints("pool.size=included from REMOTE")

	node.Stop()
	node = nodetest.Start(t, same...)
	publish("billing", "pro.blue", "连接池")
	java.prints("pool.size=连接池 from REMOTE")
	java.await("it is listed as current", func() bool {
		listed, err := node.Admin.Instances(t.Context(), "billing", "pro.blue", client.InstanceQuery{})
		require.NoError(t, err)
		return listed.Current == 1 && listed.Items[0].Client == model.ClientApollo
	})
	publish("billing", "pro", "after")
	agollo.prints("has [after]")
}
