package blobs

import (
	"bytes"
	"context"
	"io"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
)

// quietly keeps the AWS SDK from printing a line of its own into the log for each reply that has no checksum.
var quietly = &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
	var options *[]func(*s3.Options)
	if as(&options) {
		*options = append(*options, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
	}
	return nil
}}

// NewReader opens a blob.
func (s *Store) NewReader(ctx context.Context, key string) (io.ReadCloser, error) {
	return s.NewRangeReader(ctx, key, 0, -1)
}

// NewRangeReader opens length bytes of a blob, or all the rest if length is negative.
func (s *Store) NewRangeReader(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	r, err := s.Bucket.NewRangeReader(ctx, key, offset, length, quietly)
	if err != nil {
		return nil, mark(err)
	}
	return reader{r}, nil
}

// reader marks a failure that comes part of the way through a blob.
type reader struct{ io.ReadCloser }

func (r reader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a stream that was cut
		return n, err
	}
	return n, mark(err)
}

// ReadAll returns a whole blob.
func (s *Store) ReadAll(ctx context.Context, key string) ([]byte, error) {
	r, err := s.Bucket.NewReader(ctx, key, quietly)
	if err != nil {
		return nil, mark(err)
	}
	defer r.Close()
	// With room for the read that finds the end, the buffer never has to grow.
	data := bytes.NewBuffer(make([]byte, 0, max(r.Size(), 0)+bytes.MinRead))
	if _, err := data.ReadFrom(r); err != nil {
		return nil, mark(err)
	}
	return data.Bytes(), nil
}

// Attributes returns a blob's size and age.
func (s *Store) Attributes(ctx context.Context, key string) (*blob.Attributes, error) {
	attributes, err := s.Bucket.Attributes(ctx, key)
	return attributes, mark(err)
}

// Exists reports whether there is a blob under key.
func (s *Store) Exists(ctx context.Context, key string) (bool, error) {
	exists, err := s.Bucket.Exists(ctx, key)
	return exists, mark(err)
}
