package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest"
	"github.com/sluice/sluice/services/ingest/source"
)

// maxUpload leaves room for the multipart framing.
const maxUpload = sheet.MaxFileBytes + 64<<10

var errUploadForm = model.RefuseField("file", "bad_upload",
	"send the whole spreadsheet as the only part of a multipart/form-data body, named file; options go in the query")

type uploadInput struct {
	events.ImportOptions
	OnceHeader
}

func (r routes) upload(ctx context.Context, call *httpapi.Call, in *uploadInput) (*importReply, error) {
	onceKey, repeat := in.onceKey(call), false
	if onceKey != nil {
		_, err := r.Store.ImportByKey(ctx, onceKey...)
		repeat = err == nil
	}
	options := in.ImportOptions
	if repeat {
		options.At = "" // it may have passed since the first
	}
	if err := errors.Join(ingest.NeedSomeWrite(call.Principal), model.InvalidRequest(r.CheckOptions(options)...)); err != nil {
		return nil, err
	}
	if call.Request.ContentLength > maxUpload {
		return nil, ingest.ErrTooLarge
	}
	if !repeat {
		if err := r.CheckRoom(ctx, call.Principal); err != nil {
			return nil, err
		}
	}
	imp := ingest.NewImport(events.KindFile, call.Actor(), call.TraceParent, in.ImportOptions)
	fingerprint, err := r.receive(ctx, call.Request, imp)
	if err != nil {
		return nil, err
	}
	if onceKey != nil {
		if err := r.keepFingerprint(imp, fingerprint); err != nil {
			return nil, err
		}
	}
	recorded, err := r.Accept(ctx, imp, onceKey...)
	if err == nil && recorded.ID != imp.ID {
		err = r.checkRepeat(recorded, fingerprint)
	}
	return r.reply(ctx, call, recorded, err)
}

// receive streams the request's file into the blob store.
func (r routes) receive(ctx context.Context, request *http.Request, imp *model.Import) (fingerprint string, err error) {
	request.Body = http.MaxBytesReader(nil, request.Body, maxUpload)
	form, err := request.MultipartReader()
	if err != nil {
		return "", errUploadForm
	}
	part, err := form.NextPart()
	if err != nil || part.FormName() != "file" {
		return "", errUploadForm
	}
	imp.FileName = fmt.Sprintf("%.255s", strings.ToValidUTF8(part.FileName(), "?"))
	key, fingerprint, err := r.StoreInput(ctx, imp, uploadReader{part})
	if err != nil {
		return "", err
	}
	imp.Input = source.Input(source.File(key))
	// A dryRun sent as a form field would otherwise be ignored, and the file published.
	if _, err := form.NextPart(); err != io.EOF { //nolint:errorlint // a wrapped EOF is a body that was cut short
		r.DiscardInput(ctx, imp)
		return "", errUploadForm
	}
	return fingerprint, nil
}

// uploadReader blames a failed read on the request, not on the server.
type uploadReader struct{ io.Reader }

func (u uploadReader) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return n, ingest.ErrTooLarge
	} else if err != nil && !errors.Is(err, io.EOF) {
		return n, errUploadForm
	}
	return n, err
}
