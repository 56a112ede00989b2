// Package blobs opens the blob store, a folder or an S3-compatible bucket, and
// names what goes in it. A blob is complete or absent, and is never rewritten.
package blobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // registers s3://
	"gocloud.dev/gcerrors"
)

// The folders of the store. Upstream systems write to Inbox; the rest is Sluice's own.
const (
	Inbox   = "inbox/"
	Uploads = "uploads/"
	Plans   = "plans/"
	Exports = "exports/"
)

// Store is a bucket.
type Store struct {
	*blob.Bucket
	dir string // empty unless the bucket is a folder
}

// Open opens a file:// or s3:// URL.
func Open(ctx context.Context, location string) (*Store, error) {
	u, err := url.Parse(location)
	switch {
	case err == nil && u.Scheme == "s3":
		bucket, err := blob.OpenBucket(ctx, location)
		return &Store{Bucket: bucket}, err
	case err == nil && u.Scheme == "file" && u.Host == "" && u.Path != "":
		return OpenDir(filepath.FromSlash(u.Path))
	}
	return nil, errors.New("SLUICE_BLOB_URL must be file:///an/absolute/folder or s3://bucket?region=NAME")
}

// OpenDir opens a folder, making it if need be.
func OpenDir(dir string) (*Store, error) {
	// A temporary file beside its target keeps the final rename on one volume.
	bucket, err := fileblob.OpenBucket(dir, &fileblob.Options{
		CreateDir: true, DirFileMode: 0o750, NoTempDir: true, Metadata: fileblob.MetadataDontWrite,
	})
	if err != nil {
		return nil, fmt.Errorf("open the blob folder: %w", err)
	}
	return &Store{bucket, dir}, os.MkdirAll(filepath.Join(dir, Inbox), 0o750)
}

// Put stores what fill writes, durably. If fill fails, nothing is stored.
func (s *Store) Put(ctx context.Context, key string, fill func(io.Writer) error) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var file *os.File
	w, err := s.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error { as(&file); return nil },
	})
	if err != nil {
		return err
	}
	// The folder driver never syncs, and the database is about to point at this blob.
	err = fill(w)
	if err == nil && file != nil {
		err = file.Sync()
	}
	if err != nil {
		abandon()
		_ = w.Close()
		return err
	}
	return w.Close()
}

// ErrNotInInbox means that a key does not name a file in the inbox.
var ErrNotInInbox = errors.New("no such file in the inbox")

// OpenInbox opens a file that an upstream system left. Neither the key nor a
// symbolic link can lead outside the inbox.
func (s *Store) OpenInbox(ctx context.Context, key string) (io.ReadCloser, error) {
	key = strings.TrimPrefix(key, Inbox)
	if !fs.ValidPath(key) || len(key) > 900 || strings.ContainsAny(key, "\\\x00") {
		return nil, ErrNotInInbox
	}
	if s.dir == "" {
		r, err := s.NewReader(ctx, Inbox+key, nil)
		if Missing(err) {
			err = ErrNotInInbox
		}
		return r, err
	}
	root, err := os.OpenRoot(filepath.Join(s.dir, Inbox))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(key); err != nil || !info.Mode().IsRegular() {
		return nil, ErrNotInInbox
	}
	file, err := root.Open(key)
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w that Sluice is permitted to read", ErrNotInInbox)
	}
	return file, err
}

// Missing reports whether err means that a blob does not exist.
func Missing(err error) bool { return gcerrors.Code(err) == gcerrors.NotFound }
