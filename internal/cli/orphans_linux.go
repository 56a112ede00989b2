package cli

import "golang.org/x/sys/unix"

// adoptOrphans lets this process reap what a start script leaves as it stops, which a container's first process may never do.
func adoptOrphans(on bool) {
	var flag uintptr
	if on {
		flag = 1
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, flag, 0, 0, 0) // without it, the first process reaps them
}
