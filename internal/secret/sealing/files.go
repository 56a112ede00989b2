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
// One that fails does not stop the others.
func (s Sealer) sealFiles(ctx context.Context) (sealed int, failure error) {
	plans := batch.Plans{Blobs: s.Blobs, Keys: s.Store.Keys()}
	for prefix, seal := range map[string]func(context.Context, string) (bool, error){
		blobs.Uploads: s.sealFile, blobs.Exports: s.sealFile, blobs.Plans: plans.Seal,
	} {
		for token := blob.FirstPageToken; len(token) > 0; {
			page, next, err := s.Blobs.ListPage(ctx, token, 20_000, &blob.ListOptions{Prefix: prefix})
			if err != nil {
				return sealed, err
			}
			token = next
			for _, file := range page {
				did, err := s.sealOrRemove(ctx, file, seal)
				// Retention may have removed it since it was listed.
				if err != nil && !blobs.Missing(err) {
					failure = fmt.Errorf("seal %s in the blob store: %w; if it is damaged, remove it", file.Key, err)
				}
				if did && err == nil {
					sealed++
				}
			}
		}
	}
	return sealed, failure
}

// abandonedAfter is longer than any upload may take.
const abandonedAfter = time.Hour

// sealOrRemove leaves alone a file that is still being written, and removes one whose writer was killed.
func (s Sealer) sealOrRemove(ctx context.Context, file *blob.ListObject, seal func(context.Context, string) (bool, error)) (bool, error) {
	switch {
	case !strings.HasSuffix(file.Key, ".tmp"):
		return seal(ctx, file.Key)
	case time.Since(file.ModTime) > abandonedAfter:
		return false, s.Blobs.Delete(ctx, file.Key)
	}
	return false, nil
}

// sealFile replaces a blob in one step, so that a reader gets either form whole.
func (s Sealer) sealFile(ctx context.Context, key string) (bool, error) {
	stored, err := s.Blobs.NewReader(ctx, key)
	if err != nil {
		return false, err
	}
	defer stored.Close()
	keys := s.Store.Keys()
	plain, sealed, err := keys.OpenStream(key, stored)
	if sealed || err != nil {
		return false, err
	}
	return true, s.Blobs.Put(ctx, key, keys.SealStream(key, func(w io.Writer) error {
		_, err := io.Copy(w, plain)
		return errors.Join(err, stored.Close()) // Windows does not replace a file that is open
	}))
}
