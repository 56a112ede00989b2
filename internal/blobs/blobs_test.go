package blobs

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABlobIsWholeOrAbsent(t *testing.T) {
	s, err := OpenDir(t.TempDir())
	require.NoError(t, err)
	defer s.Close()
	cut := errors.New("cut short")
	require.ErrorIs(t, s.Put(t.Context(), "plans/a", func(w io.Writer) error { _, _ = io.WriteString(w, "half"); return cut }), cut)
	_, err = s.ReadAll(t.Context(), "plans/a")
	require.True(t, Missing(err), err)
}

func TestNothingLeadsOutOfTheInbox(t *testing.T) {
	dir := t.TempDir()
	s, err := OpenDir(dir)
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.WriteAll(t.Context(), Uploads+"private", []byte("x"), nil))
	require.NoError(t, s.WriteAll(t.Context(), Inbox+"team/a.csv", []byte("x"), nil))
	require.NoError(t, os.Symlink("../uploads/private", filepath.Join(dir, Inbox, "link")))
	for _, key := range []string{"../uploads/private", "inbox/../uploads/private", filepath.Join(dir, "uploads/private"), "link", "team", ""} {
		_, err := s.OpenInbox(t.Context(), ".", key)
		require.ErrorIs(t, err, ErrNotInInbox, key)
	}
	require.NoError(t, s.WriteAll(t.Context(), Inbox+"toy/own.csv", []byte("x"), nil))
	require.NoError(t, os.Symlink("../team/a.csv", filepath.Join(dir, Inbox, "toy", "link")))
	for _, key := range []string{"../team/a.csv", "link"} {
		_, err := s.OpenInbox(t.Context(), "toy", key)
		require.ErrorIs(t, err, ErrNotInInbox, key)
	}
	for folder, key := range map[string]string{".": "team/a.csv", "team": "a.csv"} {
		file, err := s.OpenInbox(t.Context(), folder, key)
		require.NoError(t, err)
		require.NoError(t, file.Close())
	}
}
