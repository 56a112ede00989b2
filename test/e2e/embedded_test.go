//go:build !stack

package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
)

var newCluster = cluster.Embedded

func TestAReaderSeesNoneOrAllOfAnEmbeddedImport(t *testing.T) {
	c := cluster.Embedded(t)
	server := c.Start("")
	c.Env = append(c.Env, "SLUICE_SERVER="+server.URL)
	readThroughAnImport(t, c, server.Admin)
	require.Zero(t, server.Stop())
	require.NotContains(t, server.Log(), cluster.AdminToken)
}

func TestTheNextCommandFinishesAKilledImport(t *testing.T) {
	c := cluster.Embedded(t)
	server := c.Start("", "SLUICE_APPLIER_ROWS_PER_SECOND=100")
	id := startStaging(t, server.Admin, rowsFile(t, 20_000, "x", "a", "b"))
	server.Kill()
	require.Equal(t, events.Counts{Total: 20_000, Added: 20_000}, run[events.Import](t, c, "imports", id).Counts)
	require.Len(t, run[events.Namespace](t, c, "get b prod").Items, 10_000)

	server.Launch()
	server.AwaitReady()
	id = startStaging(t, server.Admin, rowsFile(t, 20_000, "y", "a", "b"))
	server.Kill()
	require.Equal(t, events.Cancelled, run[events.Import](t, c, "cancel", id).Status, "unless that command cancels it")
	require.EqualValues(t, 1, run[events.Namespace](t, c, "get b prod").Revision)
}

func TestCommandsTakeTurnsAtTheDataFolder(t *testing.T) {
	c := cluster.Embedded(t)
	var commands sync.WaitGroup
	for i := range 6 {
		commands.Go(func() {
			output, err := c.Command("set", "shop", "prod", fmt.Sprint(i), "x").CombinedOutput()
			assert.NoError(t, err, "%s", output)
		})
	}
	commands.Wait()
	require.Len(t, run[events.Namespace](t, c, "get shop prod").Items, 6)
}

func TestTheAPIIsServedOverTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	pair := filepath.Join(t.TempDir(), "pair.pem")
	require.NoError(t, os.WriteFile(pair, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	n := nodetest.Start(t, func(s *settings.Settings) { s.TLSCertFile, s.TLSKeyFile = pair, pair })
	_, err = n.Admin.Imports(t.Context(), client.ImportQuery{})
	require.ErrorContains(t, err, "certificate")
	n.Admin.HTTP = donor.Client()
	require.Equal(t, events.Success, n.Import("app,env,key,value\na,b,c,d\n", events.ImportOptions{}).Status)
}
