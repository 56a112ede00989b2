package cli

import "golang.org/x/sys/unix"

// adoptOrphans lets this process reap what a start script leaves, which a container's first process may never do.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
