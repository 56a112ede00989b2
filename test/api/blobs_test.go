package api

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func blobsIn(dir string) nodetest.Option {
	return func(s *settings.Settings) { s.BlobURL = "file://" + filepath.ToSlash(dir) }
}

func TestAFileEventFailsWithoutAnInboxAndHoldsNothingUp(t *testing.T) {
	dir := t.TempDir()
	r := start(t, blobsIn(dir))
	completions := follow[events.Import](r, bus.ImportCompleted)
	require.NoError(t, os.Remove(filepath.Join(dir, blobs.Inbox)))
	r.request(erp, "file", `{"file":"nightly.csv"}`)
	r.request(erp, "next", setting("a", "1"))
	ended := map[string]events.Import{}
	for _, e := range completions.await(2) {
		ended[e.data.Request.ID] = e.data
	}
	require.Equal(t, events.Failed, ended["file"].Status)
	require.Contains(t, ended["file"].ErrorMessage, "no such file in the inbox")
	require.Equal(t, events.Success, ended["next"].Status)
}

func TestAnUploadToAnUnusableBlobFolderIsUnavailable(t *testing.T) {
	dir := t.TempDir()
	r := start(t, blobsIn(dir))
	obstacle := filepath.Join(dir, blobs.Uploads)
	require.NoError(t, os.WriteFile(obstacle, nil, 0o600))
	_, err := r.Admin.Import(r.ctx, client.Upload{Content: strings.NewReader(header + "shop,prod,a,1\n")})
	require.Equal(t, events.CodeUnavailable, client.Code(err), "%v", err)

	require.NoError(t, os.Remove(obstacle))
	require.Equal(t, events.Success, r.Import(header+"shop,prod,a,1\n", events.ImportOptions{}).Status)
}
