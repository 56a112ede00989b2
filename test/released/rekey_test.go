package released

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// storedSecrets are in a fixture's versions or uploads. The third is from before its key was secret.
var storedSecrets = []string{"first-password", "second-password", "open-at-first", "secret-now", "refused-login"}

// secretsUnder lists those that some file under a folder holds. Compressed plans do not show theirs, so a plan's name stands for them.
func secretsUnder(t *testing.T, dir string) (found []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, secret := range storedSecrets {
			if bytes.Contains(content, []byte(secret)) {
				found = append(found, secret)
			}
		}
		if bytes.HasPrefix(content, []byte("\x28\xb5\x2f\xfd")) {
			found = append(found, entry.Name())
		}
		return err
	}))
	return found
}

func mustRun(t *testing.T, c *cluster.Cluster, args ...string) string {
	t.Helper()
	stdout, stderr, status := c.Run(args...)
	require.Zero(t, status, stderr)
	return stdout
}

func TestAReleasedDataFolderIsSealedAcrossAKillAndStillWorks(t *testing.T) {
	forEachFormat(t, func(t *testing.T, format string) {
		f := unpackEmbedded(t, format)
		if f.Sealed {
			require.Empty(t, secretsUnder(t, filepath.Join(dataDir(f.Cluster), "blobs")))
			mustRun(t, f.Cluster, "rekey") // for the version from before its key was secret, which the log may still hold
			require.Empty(t, secretsUnder(t, dataDir(f.Cluster)))
			return
		}
		f.Binary = cluster.Binary(t, "crashpoints")
		require.Subset(t, secretsUnder(t, dataDir(f.Cluster)), storedSecrets)
		f.Env = append(f.Env, "SLUICE_SECRETS_KEY="+localKey)

		killed := f.Command("rekey")
		killed.Env = append(killed.Env, "SLUICE_CRASH_AT=mid-rekey")
		require.Error(t, killed.Run())
		require.NotEmpty(t, secretsUnder(t, dataDir(f.Cluster)))
		mustRun(t, f.Cluster, "rekey")
		require.Empty(t, secretsUnder(t, dataDir(f.Cluster)))
		exercise(t, f)
	})
}

func TestRekeyRefusesToSealBehindAServerThatHasNoKey(t *testing.T) {
	c := cluster.Embedded(t)
	server := c.Start("")
	wait.Until(t, "the notifier runs", func() bool { return strings.Contains(server.Log(), "relaying the outbox") })
	c.Env = append(c.Env, "SLUICE_SECRETS_KEY="+localKey)
	_, stderr, status := c.Run("rekey")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "services are running without a key")
}
