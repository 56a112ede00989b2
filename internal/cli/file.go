package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// writeFile replaces path only once fill has written all of it. A file that is
// there keeps its permissions, and a new one is for its owner alone. A link stays, and its target is replaced.
func writeFile(path string, fill func(io.Writer) error) error {
	path = targetOf(path)
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it is a folder, device or pipe; name a file", path)
		}
		mode = info.Mode().Perm()
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".sluice-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; choose a folder that exists and that you may write to", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Chmod(file.Name(), mode); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// targetOf follows links to a file that may not exist yet.
func targetOf(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.EvalSymlinks(filepath.Dir(path)); !filepath.IsAbs(target) { // the link is in it, so it exists
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return path
}
