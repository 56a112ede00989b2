package blobs

import (
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

// newGuardedFolder returns a folder whose permissions bind the test's goroutine, even if it runs as root.
func newGuardedFolder(t *testing.T) *Store {
	if os.Geteuid() == 0 {
		const nobody = 65534
		runtime.LockOSThread() // the user is the thread's alone, and the thread ends with the test
		require.NoError(t, syscall.Setfsuid(nobody))
	}
	return newFolder(t)
}

func restrict(t *testing.T, path string, mode os.FileMode) {
	require.NoError(t, os.Chmod(path, mode))
	t.Cleanup(func() { require.NoError(t, os.Chmod(path, 0o700)) })
}

func TestWhatMayNotBeReadIsNotInTheInbox(t *testing.T) {
	s := newGuardedFolder(t)
	require.NoError(t, s.Put(t.Context(), Inbox+"team/a.csv", writeX))
	for _, path := range []string{"inbox/team/a.csv", "inbox/team", "inbox"} {
		restrict(t, filepath.Join(s.dir, path), 0)
		_, err := s.OpenInbox(t.Context(), ".", "team/a.csv")
		assert.ErrorIs(t, err, ErrNotInInbox, path)
		assert.ErrorContains(t, err, "permitted to read", path)
	}
}

// A folder that may be written to but not opened takes the file, and cannot be synced.
func TestABlobIsNotStoredUntilItsFoldersAreSynced(t *testing.T) {
	for _, folder := range []string{Plans, "."} {
		t.Run(folder, func(t *testing.T) {
			s := newGuardedFolder(t)
			require.NoError(t, s.Put(t.Context(), Plans+"a", writeX))
			restrict(t, filepath.Join(s.dir, folder), 0o300)
			require.ErrorIs(t, s.Put(t.Context(), Plans+"b", writeX), model.ErrUnavailable)
		})
	}
}
