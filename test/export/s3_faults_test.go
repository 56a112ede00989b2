//go:build stack

package export

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/services/ingest/retention"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

func openBucket(t *testing.T, location string) *blobs.Store {
	bucket, err := blobs.Open(t.Context(), location)
	require.NoError(t, err)
	t.Cleanup(func() { bucket.Close() })
	return bucket
}

// behind opens a bucket through a proxy. A request goes on to the server unless answer has answered it.
func behind(t *testing.T, location string, answer func(http.ResponseWriter, *http.Request) bool) *blobs.Store {
	start, endpoint, _ := strings.Cut(location, "endpoint=")
	server, err := url.Parse(endpoint)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(server)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !answer(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return openBucket(t, start+"endpoint="+proxy.URL)
}

func answerWith(status int, code string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
		return true
	}
}

func TestS3Faults(t *testing.T) {
	location := startS3(t)
	bucket, ctx := openBucket(t, location), t.Context()
	require.NoError(t, bucket.WriteAll(ctx, blobs.Inbox+"a.csv", []byte("x"), nil))
	openAs := func(t *testing.T, key string) *blobs.Store {
		t.Setenv("AWS_ACCESS_KEY_ID", key)
		return openBucket(t, location)
	}

	t.Run("a key that is forbidden or refused is not in the inbox", func(t *testing.T) {
		for _, key := range []string{"b.csv", ".", "a.csv/b", strings.Repeat("n", 300), strings.Repeat("\x01", 300)} {
			_, err := bucket.OpenInbox(ctx, ".", key)
			assert.ErrorIs(t, err, blobs.ErrNotInInbox, "%q", key)
		}
		_, err := behind(t, location, answerWith(http.StatusBadRequest, "InvalidRequest")).OpenInbox(ctx, ".", "a.csv")
		assert.ErrorIs(t, err, blobs.ErrNotInInbox)
		_, err = openAs(t, "writer-key").OpenInbox(ctx, ".", "a.csv")
		assert.ErrorIs(t, err, blobs.ErrNotInInbox)
		assert.ErrorContains(t, err, "403 AccessDenied")
	})

	t.Run("what is not about the key is unavailable", func(t *testing.T) {
		start, _, _ := strings.Cut(location, "endpoint=")
		var calls sync.WaitGroup // side by side, because the client waits between its attempts
		defer calls.Wait()
		for name, failing := range map[string]*blobs.Store{
			"unreachable":   openBucket(t, fmt.Sprint(start, "endpoint=http://127.0.0.1:", stacktest.FreePort(t))),
			"500":           behind(t, location, answerWith(http.StatusInternalServerError, "InternalError")),
			"429":           behind(t, location, answerWith(http.StatusTooManyRequests, "TooManyRequests")),
			"expired token": behind(t, location, answerWith(http.StatusBadRequest, "ExpiredToken")),
			"revoked key":   openAs(t, "revoked-key"),
		} {
			calls.Go(func() {
				_, err := failing.OpenInbox(ctx, ".", "a.csv")
				assert.ErrorIs(t, err, model.ErrUnavailable, name)
				assert.NotErrorIs(t, err, blobs.ErrNotInInbox, name)
			})
			calls.Go(func() {
				err := failing.Put(ctx, "a", func(io.Writer) error { return nil })
				assert.ErrorIs(t, err, model.ErrUnavailable, name)
			})
		}
		_, err := behind(t, location, func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "cut short")
			return true
		}).ReadAll(ctx, "a")
		assert.ErrorIs(t, err, model.ErrUnavailable)
	})

	t.Run("an upload that is cut off leaves no parts", func(t *testing.T) {
		var api *s3.Client
		require.True(t, bucket.As(&api))
		unfinished := func() int {
			list, err := api.ListMultipartUploads(ctx, &s3.ListMultipartUploadsInput{Bucket: new("sluice")})
			require.NoError(t, err)
			return len(list.Uploads)
		}
		prefixed := openBucket(t, location+"&prefix=team/")
		for _, byCancelling := range []bool{false, true} {
			upload, cancel := context.WithCancel(ctx)
			defer cancel()
			require.Error(t, prefixed.Put(upload, blobs.Uploads+"cut", func(w io.Writer) error {
				_, err := w.Write(make([]byte, 25<<20))
				require.NoError(t, err)
				wait.Until(t, "the upload has begun", func() bool { return unfinished() > 0 })
				if byCancelling {
					cancel()
					return nil
				}
				return io.ErrUnexpectedEOF
			}))
			assert.Zero(t, unfinished())
		}
	})

	t.Run("retention asks for no more keys than every store gives", func(t *testing.T) {
		strict := behind(t, location, func(w http.ResponseWriter, r *http.Request) bool {
			keys, _ := strconv.Atoi(r.URL.Query().Get("max-keys"))
			if keys <= 1000 {
				return false
			}
			return answerWith(http.StatusBadRequest, "InvalidArgument")(w, r)
		})
		r := start(t, embedded, nil)
		require.NoError(t, bucket.WriteAll(ctx, blobs.Uploads+"0195f0c2-7b1e-7c3a-9d4e-5f6a7b8c9d0e", []byte("x"), nil))
		removed, err := retention.New(retention.Config{
			Retention: settings.Retention{Files: time.Nanosecond},
			Store:     r.Store, Blobs: strict, Log: r.Log, Metrics: prometheus.NewRegistry(),
		}).Pass(ctx)
		require.NoError(t, err)
		assert.Equal(t, map[string]int64{"uploads": 1}, removed)
	})
}
