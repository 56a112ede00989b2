package api

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// A limit on the size of files fails a write part of the way, as a full disk does, and needs no root.
// It binds the whole process, so this test is not parallel.
func TestAnUploadToAFullBlobFolderIsUnavailable(t *testing.T) {
	const room = 8 << 20
	dir := t.TempDir()
	r := startOn(t, backend(t), blobsIn(dir))
	var before syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: before.Max}))
	defer func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before)) }()

	_, err := r.Admin.Import(r.ctx, client.Upload{Content: strings.NewReader(header + strings.Repeat("\n", room))})
	require.Equal(t, events.CodeUnavailable, client.Code(err), "%v", err)
	require.Empty(t, must(os.ReadDir(filepath.Join(dir, blobs.Uploads)))(t), "the part that fitted is removed")
}
