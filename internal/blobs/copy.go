package blobs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// KeysIn lists the blobs of a folder that is a store, which it does not open as one.
func KeysIn(folder fs.FS) (keys []string, err error) {
	err = fs.WalkDir(folder, ".", func(key string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			keys = append(keys, key)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return keys, err
}

// CopyFrom adds a folder's blob unless the store has it already, and then checks that both are the same.
func (s *Store) CopyFrom(ctx context.Context, folder fs.FS, key string) error {
	original := func() (io.ReadCloser, error) { return folder.Open(key) }
	if exists, err := s.Exists(ctx, key); err != nil {
		return err
	} else if !exists {
		if err := s.Put(ctx, key, func(w io.Writer) error { return pour(w, original) }); err != nil {
			return err
		}
	}
	want, got := sha256.New(), sha256.New()
	if err := errors.Join(pour(want, original), pour(got, func() (io.ReadCloser, error) { return s.NewReader(ctx, key) })); err != nil {
		return err
	}
	if !bytes.Equal(want.Sum(nil), got.Sum(nil)) {
		return fmt.Errorf("the blob store has another file named %s; remove it there", key)
	}
	return nil
}

func pour(to io.Writer, open func() (io.ReadCloser, error)) error {
	from, err := open()
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, from.Close())
}
