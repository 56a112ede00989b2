// Package blobs opens the blob store, a folder or an S3-compatible bucket, and
// names what goes in it. A blob is complete or absent, and is never rewritten.
//
// Store's own methods mark a failure that may pass as model.ErrUnavailable. The
// other methods of its bucket mark nothing, so only tests should use them.
package blobs

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // registers s3://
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
	// Whatever has taken the inbox's place fails the requests for its files, and nothing else.
	inbox := filepath.Join(dir, Inbox)
	if _, err := os.Lstat(inbox); err == nil {
		return &Store{bucket, dir}, nil
	}
	return &Store{bucket, dir}, os.MkdirAll(inbox, 0o750)
}
