package retention

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"gocloud.dev/blob"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/cleanup"
	"github.com/sluice/sluice/services/ingest/source"
)

// listPageSize is large because a local folder is read whole for every page. The store cuts a bucket's pages to what S3 allows.
const listPageSize = 20_000

// folder is a part of the blob store in which every key starts with the id of an
// import or a task. Going by the keys also finds what no record points at: the
// files of earlier attempts, of refused requests and of writers that were killed.
type folder struct {
	*Service
	prefix string
	owners store.Work
	age    time.Duration
}

func (f folder) clear(ctx context.Context, count func(int64)) error {
	for token := blob.FirstPageToken; f.age > 0 && len(token) > 0; {
		found, next, err := f.Blobs.ListPage(ctx, token, listPageSize, &blob.ListOptions{Prefix: f.prefix})
		if err != nil {
			return err
		}
		// A blob is written before its record, so a young one may have none yet.
		found = slices.DeleteFunc(found, func(b *blob.ListObject) bool { return owner(b.Key) == "" || time.Since(b.ModTime) < f.age })
		for old := range slices.Chunk(found, pageSize) {
			if err := f.remove(ctx, old, count); err != nil {
				return err
			}
		}
		token = next
	}
	return nil
}

// remove deletes those of old that nothing needs.
func (f folder) remove(ctx context.Context, old []*blob.ListObject, count func(int64)) error {
	ids := make([]string, len(old))
	for i, b := range old {
		ids[i] = owner(b.Key)
	}
	needed, err := cleanup.Recent(ctx, f.Store, f.owners, ids, f.age)
	if err != nil {
		return err
	}
	inputs, err := cleanup.InputsInUse(ctx, f.Store)
	if err != nil {
		return err
	}
	for _, in := range inputs {
		switch s := source.Of(in).(type) {
		case source.File, source.Items, source.HeldEdit:
			needed = append(needed, owner(fmt.Sprint(s)))
		case source.Unapplied:
			needed = append(needed, string(s))
		}
	}
	for i, b := range old {
		if slices.Contains(needed, ids[i]) {
			continue
		}
		if err := f.Blobs.Delete(ctx, b.Key); err == nil {
			count(1)
		} else if !blobs.Missing(err) {
			return err
		}
	}
	return nil
}

// owner returns the id in a key such as plans/ID.3, or "" if Sluice did not make the key.
func owner(key string) string {
	_, name, _ := strings.Cut(key, "/")
	id, _, _ := strings.Cut(name, ".")
	if parsed, err := uuid.Parse(id); err != nil || parsed.String() != id {
		return ""
	}
	return id
}
