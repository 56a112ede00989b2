package sealing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"gocloud.dev/blob"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/blobs"
)

// sealFiles seals the uploads, plans and exports that are in the clear, and returns how many those were.
func (r Rekey) sealFiles(ctx context.Context) (sealed int, err error) {
	plans := batch.Plans{Blobs: r.Blobs, Keys: r.Store.Keys()}
	for prefix, seal := range map[string]func(context.Context, string) (bool, error){
		blobs.Uploads: r.sealFile, blobs.Exports: r.sealFile, blobs.Plans: plans.Seal,
	} {
		for token := blob.FirstPageToken; len(token) > 0; {
			var page []*blob.ListObject
			if page, token, err = r.Blobs.ListPage(ctx, token, 20_000, &blob.ListOptions{Prefix: prefix}); err != nil {
				return sealed, err
			}
			for _, file := range page {
				did, err := r.sealOrRemove(ctx, file, seal)
				// Retention may have removed it since it was listed.
				if err != nil && !blobs.Missing(err) {
					return sealed, fmt.Errorf("seal %s in the blob store: %w; if it is damaged, remove it and run this again",
						file.Key, err)
				}
				if did && err == nil {
					sealed++
				}
			}
		}
	}
	return sealed, nil
}

// abandonedAfter is longer than any upload may take.
const abandonedAfter = time.Hour

// sealOrRemove leaves alone a file that is still being written, and removes one whose writer was killed.
func (r Rekey) sealOrRemove(ctx context.Context, file *blob.ListObject, seal func(context.Context, string) (bool, error)) (bool, error) {
	switch {
	case !strings.HasSuffix(file.Key, ".tmp"):
		return seal(ctx, file.Key)
	case time.Since(file.ModTime) > abandonedAfter:
		return false, r.Blobs.Delete(ctx, file.Key)
	}
	return false, nil
}

// sealFile replaces a blob in one step, so that a reader gets either form whole.
func (r Rekey) sealFile(ctx context.Context, key string) (bool, error) {
	stored, err := r.Blobs.NewReader(ctx, key)
	if err != nil {
		return false, err
	}
	defer stored.Close()
	keys := r.Store.Keys()
	plain, sealed, err := keys.OpenStream(key, stored)
	if sealed || err != nil {
		return false, err
	}
	return true, r.Blobs.Put(ctx, key, keys.SealStream(key, func(w io.Writer) error {
		_, err := io.Copy(w, plain)
		return errors.Join(err, stored.Close()) // Windows does not replace a file that is open
	}))
}
