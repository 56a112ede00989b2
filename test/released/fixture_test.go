package released

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/keytest"
)

const idsFile = "ids.json"

// ids names what a fixture holds. Each import was made from the file of its name in testdata/inputs.
type ids struct {
	// First and Second are revisions 1 and 4 of billing/prod. Revision 2 made smtp.login secret, and 3 deleted legacy.flag.
	First  string `json:"first"`
	Second string `json:"second"`
	// Preview, of shop/prod with prune, was never applied.
	Preview string `json:"preview"`
	// Failed, of mail/prod, published nothing.
	Failed string `json:"failed"`
	// CutOff, of search/prod and search/staging, has one of its three batches staged.
	CutOff string `json:"cutOff"`
	// Export is a finished task: billing's items at revision 4, as CSV.
	Export string `json:"export"`

	// Format 1 has none of the rest.

	// Sealed is true if the release had keytest.Master.
	Sealed bool `json:"sealed"`
	// Proposal, of payments/prod, has a warning and waits for approval. So does Edit, which sets the secret api.token there.
	Proposal string `json:"proposal"`
	Edit     string `json:"edit"`
	// Retirement took legacy/prod off the lists.
	Retirement string `json:"retirement"`
}

// fixture is a copy of what a release stored, in a cluster of today's binary that has not been started.
type fixture struct {
	*cluster.Cluster
	ids
}

// keepForEver turns retention off, because the fixtures only get older.
var keepForEver = []string{
	"SLUICE_RETENTION_PREVIEWS=0s", "SLUICE_RETENTION_FILES=0s", "SLUICE_RETENTION_EXPORTS=0s", "SLUICE_RETENTION_HISTORY=0s",
	"SLUICE_RETENTION_AUDIT=0s",
}

const approverToken = "token-of-the-approver"

// protection makes changes to payments/prod wait for the approver.
var protection = `
protect: [{app: payments, env: prod}]
principals: [{name: approver, tokens: ["` + auth.Hash(approverToken) + `"], grants: [{app: payments, env: prod, allow: [approve]}]}]
`

func newFixture(t *testing.T, c *cluster.Cluster, source string) fixture {
	f := fixture{c, readIDs(t, source)}
	f.Configure(protection)
	if f.Sealed {
		f.Env = append(f.Env, "SLUICE_SECRETS_KEY="+keytest.Master)
	}
	return f
}

// forEachFormat runs a test with the name of each released format.
func forEachFormat(t *testing.T, test func(t *testing.T, format string)) {
	folders, err := filepath.Glob("testdata/format*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		format := filepath.Base(folder)
		t.Run(format, func(t *testing.T) { test(t, format) })
	}
}

// unpackEmbedded copies a format's data folder.
func unpackEmbedded(t *testing.T, format string) fixture {
	source := filepath.Join("testdata", format, "embedded")
	c := cluster.Embedded(t, keepForEver...)
	copyFolder(t, dataDir(c), filepath.Join(source, "data"))
	return newFixture(t, c, source)
}

func dataDir(c *cluster.Cluster) string { return filepath.Join(c.Dir, "data") }

func copyFolder(t *testing.T, to, from string) {
	require.NoError(t, os.CopyFS(to, os.DirFS(from)))
}

func readIDs(t *testing.T, dir string) (found ids) {
	text, err := os.ReadFile(filepath.Join(dir, idsFile))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &found))
	return found
}

// input returns a file of testdata/inputs.
func input(t *testing.T, name string) client.Upload {
	content, err := os.ReadFile(filepath.Join("testdata", "inputs", name))
	require.NoError(t, err)
	return client.Upload{Name: name, Content: bytes.NewReader(content)}
}

// secondUpload is the request that made ids.Second.
func secondUpload(t *testing.T) client.Upload {
	upload := input(t, "second.csv")
	upload.IdempotencyKey = "second"
	return upload
}

// await returns an import once it has settled, which it must do with the given status.
func await(t *testing.T, api *client.Client, id string, want events.Status) *events.Import {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	imp, err := api.Await(ctx, id, nil)
	require.NoError(t, err)
	require.Equal(t, want, imp.Status, "%+v", imp)
	return imp
}
