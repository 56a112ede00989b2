package blobs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
)

// abortTime is how long a failed Put may spend on removing its parts.
const abortTime = 5 * time.Second

// Put stores what fill writes, durably. If fill fails, nothing is stored, and its error is returned as it is.
func (s *Store) Put(ctx context.Context, key string, fill func(io.Writer) error) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	w := &writer{store: s}
	var err error
	w.blob, err = s.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error {
			as(&w.file)
			as(&w.upload)
			return nil
		},
	})
	if err != nil {
		return markWrite(err)
	}
	// Closed with its context cancelled, a writer stores nothing. This also covers a panic in fill.
	defer func() {
		abandon()
		_ = w.close(ctx)
	}()
	err = fill(w)
	if err != nil || w.failure != nil {
		return cmp.Or(err, w.failure)
	}
	return markWrite(w.commit(ctx, key))
}

// Delete removes a blob.
func (s *Store) Delete(ctx context.Context, key string) error {
	return mark(s.Bucket.Delete(ctx, key))
}

// writer is a blob on its way into the store.
type writer struct {
	store   *Store
	blob    *blob.Writer
	file    *os.File                           // in a folder
	upload  *transfermanager.UploadObjectInput // in a bucket
	failure error                              // of the first write that failed
	closed  bool
}

func (w *writer) Write(p []byte) (int, error) {
	n, err := w.blob.Write(p)
	err = markWrite(err)
	w.failure = cmp.Or(w.failure, err)
	return n, err
}

// commit makes the blob exist. The folder driver never syncs, and the database is about to point at this blob.
func (w *writer) commit(ctx context.Context, key string) error {
	if w.file == nil {
		return w.close(ctx)
	}
	if err := w.file.Sync(); err != nil {
		return err
	}
	if err := w.close(ctx); err != nil {
		return err
	}
	// The file's name is kept in its folder, and that folder, which may be new too, in the one above.
	for key != path.Dir(key) {
		key = path.Dir(key)
		if err := syncFolder(filepath.Join(w.store.dir, filepath.FromSlash(key))); err != nil {
			return err
		}
	}
	return nil
}

// close removes the parts of an upload that has failed. The client tries that too, but with a context
// that has been cancelled if the upload was cut off. A bucket keeps such parts for ever, and no listing shows them.
func (w *writer) close(ctx context.Context) error {
	if w.closed {
		return nil
	}
	w.closed = true
	err := w.blob.Close()
	var client *s3.Client
	parted, ok := errors.AsType[transfermanager.MultipartUploadError](err)
	if !ok || !w.store.As(&client) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTime)
	defer cancel()
	// What this misses is left to the bucket's lifecycle rule.
	_, _ = client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{
		Bucket: w.upload.Bucket, Key: w.upload.Key, UploadId: new(parted.UploadID()),
	})
	return err
}

// syncFolder does nothing where folders cannot be synced: on Windows, and on some network file systems.
func syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	err = folder.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
