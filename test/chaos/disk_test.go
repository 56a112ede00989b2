//go:build stack

package chaos

import (
	"bufio"
	"fmt"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// smallDiskBytes is more than the traffic needs, and little enough to fill at once.
const smallDiskBytes = 16 << 20

// smallDisk returns a folder on a file system of its own. That is mounted in a namespace of its own, which needs
// no privilege, and goes when the test's process does.
func smallDisk(t *testing.T) string {
	folder := t.TempDir()
	holder := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c",
		fmt.Sprintf(`mount -t tmpfs -o size=%d small "$0" && echo mounted && read -r _`, smallDiskBytes), folder)
	holder.Stderr = t.Output()
	alive, err := holder.StdinPipe()
	require.NoError(t, err)
	said, err := holder.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, holder.Start())
	t.Cleanup(func() { _, _ = alive.Close(), holder.Wait() })
	require.True(t, bufio.NewScanner(said).Scan(), "the fault tests need Linux, with user namespaces allowed")
	return fmt.Sprintf("/proc/%d/root%s", holder.Process.Pid, folder)
}
