//go:build stack

package clients

import (
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
)

// onNacosPorts returns an address, and the option that serves HTTP there and gRPC 1000 above.
func onNacosPorts(t *testing.T) (address string, option nodetest.Option) {
	for {
		port := stacktest.FreePort(t)
		above, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port+1000))
		if err != nil {
			continue
		}
		require.NoError(t, above.Close())
		address = fmt.Sprint("127.0.0.1:", port)
		return address, func(s *settings.Settings) { s.Listen, s.Nacos.Listen = address, above.Addr().String() }
	}
}

func TestNacosClientsGetHearAndOutlastARestart(t *testing.T) {
	t.Parallel()
	starts := map[string]func(args ...string) *process{}
	for _, version := range []string{"1.4.8", "2.5.1", "3.1.1"} {
		classpath := build(t, "test/clients/testdata/nacos", "-Dnacos.version="+version)
		starts[version] = func(args ...string) *process {
			return startJava(t, classpath, nil, append([]string{"-Dfile.encoding=UTF-8", "Follow"}, args...)...)
		}
	}
	binary := buildGo(t, "nacos")
	starts["Go"] = func(args ...string) *process { return startProcess(t, nil, binary, args...) }

	address, ports := onNacosPorts(t)
	onStack := nodetest.OnStack(t)
	writer, reader := nodetest.Start(t, onStack), nodetest.StartOnly(t, []string{node.Reader}, onStack, ports)
	writer.Import("app,env,key,value,description\nbilling,base,a,1,连接池\n", events.ImportOptions{})
	var clients []*process
	for _, start := range starts {
		clients = append(clients, start(address, nodetest.AdminToken))
	}
	allPrint := func(text string) {
		for _, c := range clients {
			c.prints(text)
		}
	}
	allPrint("published false")
	allPrint("has [# 连接池\na=1]")
	writer.Import(header+"billing,base,a,2\n", events.ImportOptions{})
	allPrint("a=2]")

	// A client whose hash of a text is not the server's would fetch it without end.
	gets := regexp.MustCompile(`seconds_count\{code="200",route="nacosGet"\} (\d+)`).FindStringSubmatch(page(reader.URL + "/metrics"))
	require.Contains(t, []string{"2", "3"}, gets[1])

	reader.Stop()
	writer.Import(header+"billing,base,a,3\n", events.ImportOptions{})
	nodetest.StartOnly(t, []string{node.Reader}, onStack, ports)
	allPrint("a=3]")
	_, err := writer.Admin.Delete(t.Context(), "billing", "base", "a", client.AnyVersion)
	require.NoError(t, err)
	allPrint("has []")
}

func TestTheNacosExampleBindsWhatItsFilesGiveAndRefreshes(t *testing.T) {
	t.Parallel()
	classpath, export := build(t, "examples/nacos"), filepath.Join(cluster.Root(), "examples", "nacos", "export")
	address, ports := onNacosPorts(t)
	node := nodetest.Start(t, nodetest.OnStack(t), ports)
	imp := importFolder(t, node, export, events.ImportOptions{Format: "nacos"})
	require.Equal(t, events.Success, imp.Status, "%v", imp.Errors)

	env := []string{"NACOS_ADDRESS=" + address, "SLUICE_TOKEN=" + nodetest.AdminToken}
	files := strings.ReplaceAll("DIR/common.yaml,DIR/billing.yaml,DIR/billing-prod.yaml", "DIR", "file:"+export+"/DEFAULT_GROUP")
	fromFiles := startJava(t, classpath, env, "example.Billing", "--spring.config.location="+files, "--spring.cloud.nacos.config.enabled=false",
		"--spring.cloud.nacos.config.server-addr="+address, "--spring.cloud.nacos.config.username=", "--spring.cloud.nacos.config.password=")
	fromSluice := startJava(t, classpath, env, "example.Billing")
	const bound = "pool: size=40 enabled=true hosts=[db3] routes={/login=anon, /static/**=anon, /**=user}"
	fromFiles.prints(bound)
	fromSluice.prints(bound)
	fromSluice.prints("rules: [pay=100.0]")

	node.Import(header+"billing,prod,pool.size,41\n"+
		`billing-flow-rules.json,base,content,"[{""resource"": ""pay"", ""count"": 5}]"`, events.ImportOptions{})
	fromSluice.prints("pool: size=41 ")
	fromSluice.prints("rules: [pay=5.0]")
}
