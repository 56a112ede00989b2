package released

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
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

func TestAReleasedDataFolderIsSealedByItselfAcrossAKill(t *testing.T) {
	forEachFormat(t, func(t *testing.T, format string) {
		f := unpackEmbedded(t, format)
		f.Binary = cluster.Binary(t, "crashpoints")
		if !f.Sealed {
			require.Subset(t, secretsUnder(t, dataDir(f.Cluster)), storedSecrets)
		}
		killed := f.Command("get")
		killed.Env = append(killed.Env, "SLUICE_CRASH_AT=mid-rekey")
		require.Error(t, killed.Run())

		server := f.Start("")
		require.Empty(t, secretsUnder(t, dataDir(f.Cluster)))
		require.Zero(t, server.Stop())
		exercise(t, f)
	})
}

func TestAValueThatIsMadeSecretLeavesTheWriteAheadLog(t *testing.T) {
	c := cluster.Embedded(t)
	server := c.Start("")
	for _, secret := range []bool{false, true} {
		_, err := server.Admin.Set(t.Context(), "shop", "prod", "login", events.Edit{Value: "open-at-first", Secret: &secret}, client.AnyVersion)
		require.NoError(t, err)
		wait.Until(t, "the folder holds it only while it is public", func() bool { return (secretsUnder(t, dataDir(c)) == nil) == secret })
	}
}
