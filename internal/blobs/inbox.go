package blobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sluice/sluice/internal/model"
)

// ErrNotInInbox means that a key does not name a file in the inbox that Sluice can read, and
// that waiting will not change this. An error that wraps it is fit to show to the sender.
var ErrNotInInbox = errors.New("no such file in the inbox")

// OpenInbox opens a file that an upstream system left in a folder of the inbox, which is the inbox itself if it is ".".
// Neither the key nor a symbolic link can lead outside that folder.
func (s *Store) OpenInbox(ctx context.Context, folder, key string) (io.ReadCloser, error) {
	if !fs.ValidPath(folder) || !fs.ValidPath(key) || key == "." || len(key) > 900 || strings.ContainsAny(folder+key, "\\\x00") {
		return nil, ErrNotInInbox
	}
	if s.dir == "" {
		return s.openInBucket(ctx, path.Join(folder, key))
	}
	file, err := s.openInFolder(folder, key)
	errno, _ := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil:
		return reader{file}, nil
	case slices.Contains(passingErrnos, errno):
		return nil, model.Unavailable(err)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w that Sluice is permitted to read", ErrNotInInbox)
	}
	return nil, ErrNotInInbox
}

// passingErrnos are faults of the machine or the volume. Any other is taken to be about the file, so that
// one which nobody foresaw fails a request, and does not hold up those behind it.
var passingErrnos = []syscall.Errno{
	syscall.EIO, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EAGAIN, syscall.EINTR,
	syscall.ESTALE, syscall.ETIMEDOUT, syscall.ENOTCONN, syscall.EHOSTDOWN, syscall.EHOSTUNREACH,
}

func (s *Store) openInBucket(ctx context.Context, key string) (io.ReadCloser, error) {
	r, err := s.NewReader(ctx, Inbox+key)
	if Missing(err) {
		return nil, ErrNotInInbox
	}
	if answer := refusal(err); answer != "" {
		return nil, fmt.Errorf("%w that the blob store lets Sluice read (it answered %s)", ErrNotInInbox, answer)
	}
	return r, err
}

// openInFolder looks at the inbox and the file before it opens them, because opening a named pipe waits for a writer.
func (s *Store) openInFolder(folder, key string) (*os.File, error) {
	inbox := filepath.Join(s.dir, Inbox, folder)
	info, err := os.Stat(inbox)
	if err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, ErrNotInInbox
	}
	root, err := os.OpenRoot(inbox)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err = root.Stat(key)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, ErrNotInInbox
	}
	return root.Open(key)
}
