package blobs

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"gocloud.dev/blob"
)

// maxBucketPage is the most keys that S3 gives at once. Some stores refuse a request for more.
const maxBucketPage = 1000

// ListPage returns up to size blobs whose keys start with opts.Prefix, in order, and the token of the
// next page, which is empty after the last. It does not promise those in a folder below the prefix.
func (s *Store) ListPage(ctx context.Context, token []byte, size int, opts *blob.ListOptions) ([]*blob.ListObject, []byte, error) {
	if s.dir == "" {
		page, next, err := s.Bucket.ListPage(ctx, token, min(size, maxBucketPage), opts)
		return page, next, mark(err)
	}
	var prefix, after string
	if opts != nil {
		prefix = opts.Prefix
	}
	if !bytes.Equal(token, blob.FirstPageToken) {
		after = string(token)
	}
	page, next, err := s.listFolder(prefix, after, size)
	return page, next, mark(err)
}

// listFolder stands in for the folder driver's listing, which fails if a file goes while it is being
// listed, as the temporary file of every write does.
func (s *Store) listFolder(prefix, after string, size int) (page []*blob.ListObject, next []byte, err error) {
	folder, _ := path.Split(prefix)
	entries, err := os.ReadDir(filepath.Join(s.dir, filepath.FromSlash(folder)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		key := folder + entry.Name()
		if entry.IsDir() || key <= after || !strings.HasPrefix(key, prefix) {
			continue
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		page = append(page, &blob.ListObject{Key: key, ModTime: info.ModTime(), Size: info.Size()})
		if len(page) == size {
			return page, []byte(key), nil
		}
	}
	return page, nil, nil
}
