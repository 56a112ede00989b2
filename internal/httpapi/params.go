package httpapi

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"mime"
	"os"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Body is a response with nothing but a JSON body.
type Body[T any] struct{ Body T }

// Reply wraps a value, unless there is an error.
func Reply[T any](value T, err error) (*Body[T], error) {
	if err != nil {
		return nil, err
	}
	return &Body[T]{value}, nil
}

// Paging is the input that every list takes.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Cursor string `query:"cursor" doc:"The nextCursor of the page before"`
}

// PageBytes ends a page of large values before its limit, with a cursor as usual.
const PageBytes = 4 << 20

// NewPage returns an empty page whose items encode as [].
func NewPage[T any]() events.Page[T] { return events.Page[T]{Items: []T{}} }

// CutPage takes what was found by asking for one more than limit. If that one is there, it returns the cursor after the others.
func CutPage[T any](found []T, limit int, position func(T) any) (page []T, nextCursor string) {
	if len(found) <= limit {
		return found, ""
	}
	return found[:limit], Cursor(position(found[limit-1]))
}

// Cursor encodes a position in a list. It is the caller's to alter, so it must never carry authority.
func Cursor(position any) string {
	text, _ := json.Marshal(position) // positions are strings and numbers
	return base64.RawURLEncoding.EncodeToString(text)
}

// ErrCursor is the answer to a cursor that this list did not make.
var ErrCursor = model.RefuseField("cursor", "bad_cursor", "must be the nextCursor of this list, unchanged")

// ReadCursor decodes a cursor into position. The empty cursor leaves it alone.
func ReadCursor(cursor string, position any) error {
	if cursor == "" {
		return nil
	}
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || json.Unmarshal(text, position) != nil {
		return ErrCursor
	}
	return nil
}

// MaxWait bounds the wait parameter. A longer wait is shortened to it.
const MaxWait = time.Minute

// ParseWait reads the wait parameter, which may be empty.
func ParseWait(wait string) (time.Duration, error) {
	if wait == "" {
		return 0, nil
	}
	limit, err := time.ParseDuration(wait)
	if err != nil || limit < 0 {
		return 0, model.RefuseField("wait", "bad_duration", "must be a duration such as 30s")
	}
	return min(limit, MaxWait), nil
}

// XLSX is the media type of a workbook.
const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

// Spool has fill write a whole file under dir before any of it is sent, so that a
// failure is an error and never a short download.
func Spool(ctx context.Context, dir, name, mediaType string, fill func(io.Writer) error) (*huma.StreamResponse, error) {
	file, err := os.CreateTemp(dir, "download-*")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = file.Close(); _ = os.Remove(file.Name()) })
	if err := fill(file); err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return Download(name, mediaType, size, io.NewSectionReader(file, 0, size)), err
}

// Download sends content as an attachment. The stated length lets a client see a cut.
func Download(name, mediaType string, size int64, content io.Reader) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", mediaType)
		ctx.SetHeader("Content-Length", strconv.FormatInt(size, 10))
		ctx.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		_, _ = io.Copy(ctx.BodyWriter(), content)
	}}
}
