//go:build stack

package chaos

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
)

// enterMountNamespace starts the process again in a namespace of its own, where it can mount file systems with no privilege.
// It returns nil if it is in one.
func enterMountNamespace() error {
	const mark = "CHAOS_HAS_MOUNTS"
	if os.Getenv(mark) != "" {
		return nil
	}
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return err
	}
	return syscall.Exec(unshare, append([]string{"unshare", "--map-root-user", "--mount"}, os.Args...), append(os.Environ(), mark+"=1"))
}

// fillDisk keeps a folder of stacktest.Mount full until a log has complained of that, and for some seconds in any case.
func (p *production) fillDisk(folder string, log func() string) {
	complaints := func() int { return strings.Count(strings.ToLower(log()), syscall.ENOSPC.Error()) }
	resize := func(size string) error { return exec.Command("mount", "-o", "remount,size="+size, folder).Run() }
	before, ballast := complaints(), filepath.Join(folder, "ballast")
	const spare = 1 << 20
	p.await("the disk to be found full", func() bool {
		// Again and again, since files that are deleted give their space back.
		var disk syscall.Statfs_t
		if syscall.Statfs(folder, &disk) != nil || resize(fmt.Sprint((disk.Blocks-disk.Bfree)*uint64(disk.Bsize)+spare)) != nil {
			return false
		}
		_ = os.WriteFile(ballast, make([]byte, 16*spare), 0o600) // it is meant to fail
		time.Sleep(5 * time.Second)
		return complaints() > before
	})
	assert.NoError(p.t, resize("50%"))
	assert.NoError(p.t, os.Remove(ballast))
}
