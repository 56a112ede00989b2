//go:build stack

package export

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/stacktest"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/cluster"
)

const seaweedVersion = "4.18"

// weed returns SeaweedFS's program: the one on PATH, or else conda-forge's, kept with the stack's other servers.
func weed(t *testing.T) string {
	if path, err := exec.LookPath("weed"); err == nil {
		return path
	}
	prefix := filepath.Join(stacktest.Getenv(t, "STACK_TOOLS"), "seaweedfs-"+seaweedVersion)
	path := filepath.Join(prefix, "bin", "weed")
	if _, err := os.Stat(path); err != nil {
		require.NoError(t, os.RemoveAll(prefix))
		output, err := exec.Command("micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "seaweedfs="+seaweedVersion).CombinedOutput()
		require.NoError(t, err, "this test needs weed on PATH, or micromamba to install it\n%s", output)
	}
	return path
}

// startS3 runs SeaweedFS on loopback, and returns the URL of a bucket that takes only the credentials that it sets.
func startS3(t *testing.T) string {
	dir := t.TempDir()
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test-key", "AWS_SECRET_ACCESS_KEY": "test-secret", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": filepath.Join(dir, "none"), "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(dir, "none"),
	} {
		t.Setenv(name, value)
	}
	identities := filepath.Join(dir, "s3.json")
	require.NoError(t, os.WriteFile(identities, []byte(`{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": "test-key", "secretKey": "test-secret"}]},
		{"name": "writer", "actions": ["Write"], "credentials": [{"accessKey": "writer-key", "secretKey": "test-secret"}]}]}`), 0o600))
	args := []string{"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64",
		"-volume.minFreeSpace=0", "-s3", "-s3.config=" + identities, "-s3.port.iceberg=0"}
	ports := map[string]int{}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		ports[part] = stacktest.FreePort(t)
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[part]), fmt.Sprintf("-%s.port.grpc=%d", part, stacktest.FreePort(t)))
	}
	for _, part := range []string{"filer", "s3"} {
		args = append(args, fmt.Sprintf("-%s.localSocket=%s.sock", part, part))
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(t, err)
	defer log.Close()
	// The cluster's commands end with the test's process, however it ends.
	server := (&cluster.Cluster{Binary: weed(t)}).Command(args...)
	server.Dir, server.Stdout, server.Stderr = dir, log, log
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_, _ = server.Process.Kill(), server.Wait()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the end of SeaweedFS's log:\n%s", text[max(len(text)-3000, 0):])
		}
	})

	// A folder under /buckets is a bucket.
	until(t, "SeaweedFS has made the bucket", func() bool {
		response, err := http.Post(fmt.Sprintf("http://127.0.0.1:%d/buckets/sluice/", ports["filer"]), "", nil)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusCreated
	})
	url := fmt.Sprintf("s3://sluice?region=us-east-1&use_path_style=true&endpoint=http://127.0.0.1:%d", ports["s3"])
	bucket, err := blobs.Open(context.Background(), url)
	require.NoError(t, err)
	defer bucket.Close()
	until(t, "the bucket takes a blob", func() bool { return bucket.WriteAll(t.Context(), "probe", []byte("x"), nil) == nil })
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
	assert.Equal(t, task.Bytes, stored.Size)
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
