//go:build stack

package export

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
)

func startS3(t *testing.T) string {
	for name, value := range cluster.S3Env {
		t.Setenv(name, value)
	}
	url, stop, err := cluster.StartS3(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(stop)
	return url
}

func TestS3(t *testing.T) {
	url := startS3(t)
	r := start(t, embedded, newSource(t, onMySQL), func(s *settings.Settings) { s.BlobURL = url })
	request := pairs(250) // large enough to go up in parts
	request.MaxRows = events.MaxMaxRows
	task := settle(t, r.Admin, begin(t, r.Admin, request), events.Success)
	requirePairs(t, send(t, http.MethodGet, task.DownloadURL, "").body, 250)
	assert.NoDirExists(t, filepath.Join(r.Settings.DataDir, "blobs"))

	stored, err := r.Blobs.List(nil).Next(t.Context())
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(stored.Key, blobs.Exports+task.TaskID), stored.Key)
	assert.InEpsilon(t, task.Bytes, stored.Size, 0.01, "sealing adds a little")
	require.NoError(t, r.Blobs.Delete(t.Context(), stored.Key))
	assert.Equal(t, http.StatusGone, send(t, http.MethodGet, task.DownloadURL, "").status)

	require.Error(t, r.Blobs.Put(t.Context(), "half", func(w io.Writer) error {
		_, _ = w.Write([]byte("half a file"))
		return io.ErrUnexpectedEOF
	}))
	exists, err := r.Blobs.Exists(t.Context(), "half")
	require.NoError(t, err)
	assert.False(t, exists, "a blob is complete or absent")

	publish(t, r.Admin, "a,prod,k,v,,")
	assert.Equal(t, "v", rowsOf(t, r.Admin, events.ExportRequest{ReportCode: "CONFIG_ITEMS"})[0][3], "imports use the bucket too")
}
