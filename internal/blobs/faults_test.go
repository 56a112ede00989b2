package blobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"

	"github.com/sluice/sluice/internal/model"
)

func newFolder(t *testing.T) *Store {
	s, err := OpenDir(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func writeX(w io.Writer) error {
	_, err := io.WriteString(w, "x")
	return err
}

// reads does each thing that needs a blob to be there.
func reads(ctx context.Context, s *Store, key string) map[string]error {
	errs := map[string]error{"Delete": s.Delete(ctx, key)}
	_, errs["NewReader"] = s.NewReader(ctx, key)
	_, errs["NewRangeReader"] = s.NewRangeReader(ctx, key, 0, 1)
	_, errs["ReadAll"] = s.ReadAll(ctx, key)
	_, errs["Attributes"] = s.Attributes(ctx, key)
	return errs
}

func TestAnUnusableFolderIsUnavailable(t *testing.T) {
	s, ctx := newFolder(t), t.Context()
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "plans"), nil, 0o600))
	errs := reads(ctx, s, Plans+"a")
	errs["Put"] = s.Put(ctx, Plans+"a", writeX)
	_, errs["Exists"] = s.Exists(ctx, Plans+"a")
	_, _, errs["ListPage"] = s.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: Plans})
	errs["Put, into a folder that goes"] = s.Put(ctx, Uploads+"a", func(io.Writer) error {
		return os.RemoveAll(filepath.Join(s.dir, Uploads))
	})
	for call, err := range errs {
		assert.ErrorIs(t, err, model.ErrUnavailable, call)
		assert.False(t, Missing(err), call)
	}
}

func TestOnlyTheStoresOwnFailuresAreUnavailable(t *testing.T) {
	s, ctx := newFolder(t), t.Context()
	for call, err := range reads(ctx, s, Plans+"a") {
		assert.True(t, Missing(err), call)
		assert.NotErrorIs(t, err, model.ErrUnavailable, call)
	}
	own := errors.New("the caller's own")
	assert.Same(t, own, s.Put(ctx, Plans+"a", func(io.Writer) error { return own }))

	cancelled, cancel := context.WithCancel(ctx)
	err := s.Put(cancelled, Plans+"b", func(io.Writer) error { cancel(); return nil })
	assert.ErrorIs(t, err, context.Canceled)
	assert.NotErrorIs(t, err, model.ErrUnavailable)
}

func TestAPanicLeavesNoTemporaryFile(t *testing.T) {
	s := newFolder(t)
	require.Panics(t, func() { _ = s.Put(t.Context(), Plans+"a", func(io.Writer) error { panic("a bug") }) })
	left, err := os.ReadDir(filepath.Join(s.dir, Plans))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAnInboxThatIsNoFolderHoldsNothing(t *testing.T) {
	for name, replace := range map[string]func(inbox string) error{
		"missing":         func(string) error { return nil },
		"a file":          func(inbox string) error { return os.WriteFile(inbox, nil, 0o600) },
		"a dangling link": func(inbox string) error { return os.Symlink("nowhere", inbox) },
		"a loop":          func(inbox string) error { return os.Symlink("inbox", inbox) },
	} {
		s := newFolder(t)
		inbox := filepath.Join(s.dir, Inbox)
		require.NoError(t, os.Remove(inbox))
		require.NoError(t, replace(inbox))
		_, err := s.OpenInbox(t.Context(), ".", "a.csv")
		assert.ErrorIs(t, err, ErrNotInInbox, name)
		assert.NotContains(t, err.Error(), s.dir, "the sender reads this")

		restarted, err := OpenDir(s.dir)
		if assert.NoError(t, err, name) {
			require.NoError(t, restarted.Close())
		}
	}
}

func TestANameThatNoFileCanHaveIsNotInTheInbox(t *testing.T) {
	s := newFolder(t)
	require.NoError(t, s.Put(t.Context(), Inbox+"a.csv", writeX))
	for _, key := range []string{".", "a.csv/b", strings.Repeat("n", 300), "\xff"} {
		_, err := s.OpenInbox(t.Context(), ".", key)
		assert.ErrorIs(t, err, ErrNotInInbox, key)
	}
}

// Each write's temporary file is renamed, or removed, at a moment of its own.
func TestAListingPassesOverFilesThatGo(t *testing.T) {
	s := newFolder(t)
	var want []string
	for i := range 250 {
		want = append(want, fmt.Sprintf("%s%03d", Uploads, i))
		require.NoError(t, s.WriteAll(t.Context(), want[i], nil, nil))
	}
	writing, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for writing.Err() == nil {
			_ = s.Put(writing, Uploads+"passing", func(io.Writer) error { return io.ErrUnexpectedEOF })
		}
	})
	for range 100 {
		var keys []string
		for token := blob.FirstPageToken; len(token) > 0; {
			page, next, err := s.ListPage(t.Context(), token, 100, &blob.ListOptions{Prefix: Uploads})
			require.NoError(t, err)
			require.LessOrEqual(t, len(page), 100)
			for _, b := range page {
				if !strings.HasSuffix(b.Key, ".tmp") {
					keys = append(keys, b.Key)
				}
			}
			token = next
		}
		require.Equal(t, want, keys)
	}
}
