package exporter

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// show adds to a task that has a file a fresh download URL, or else why the file is withdrawn.
func (r routes) show(ctx context.Context, call *httpapi.Call, task *tasks.Task) (events.Task, error) {
	shown := view.Task(task, call.Language())
	if task.Status != events.Success {
		return shown, nil
	}
	reason, err := r.withdrawn(ctx, task)
	if reason != nil {
		shown.ErrorMessage, shown.ErrorCode = call.Language().Text(*reason), reason.Code
	}
	if reason != nil || err != nil {
		return shown, err
	}
	base := cmp.Or(strings.TrimSuffix(r.Export.PublicURL, "/"), call.Origin())
	shown.DownloadExpiresAt = new(task.Now.Add(r.Export.URLLifetime).Truncate(time.Second))
	expires := strconv.FormatInt(shown.DownloadExpiresAt.Unix(), 10)
	shown.DownloadURL = fmt.Sprintf("%s%s%s/%s/file?expires=%s&signature=%s", base, httpapi.Prefix, tasksPath, task.ID, expires,
		sign(task, expires, otherHolder(task, call.Actor())))
	return shown, nil
}

// otherHolder encodes whoever is given a URL, unless that is the task's operator.
func otherHolder(task *tasks.Task, holder model.Actor) string {
	if holder.Name == task.Actor.Name {
		return ""
	}
	text, _ := json.Marshal(holder) // it has only strings
	return base64.RawURLEncoding.EncodeToString(text)
}

// sign returns the signature of a URL. The result of otherHolder goes inside it, so that the URL needs no other parameter.
func sign(task *tasks.Task, expires, other string) string {
	mac := hmac.New(sha256.New, []byte(task.SigningKey))
	fmt.Fprintf(mac, "%s\n%s", task.ID, expires)
	if other == "" {
		return fmt.Sprintf("%x", mac.Sum(nil))
	}
	fmt.Fprintf(mac, "\n%s", other)
	return fmt.Sprintf("%x.%s", mac.Sum(nil), other)
}

// holderOf returns who was given a URL, if it is genuine.
func holderOf(task *tasks.Task, expires, signature string) (holder model.Actor, genuine bool) {
	_, other, _ := strings.Cut(signature, ".")
	// A line break in expires could pass for the one before the holder.
	if task.Blob == "" || strings.Contains(expires, "\n") || !hmac.Equal([]byte(signature), []byte(sign(task, expires, other))) {
		return holder, false
	}
	if other == "" {
		return task.Actor, true
	}
	text, err := base64.RawURLEncoding.DecodeString(other)
	if err == nil {
		err = json.Unmarshal(text, &holder)
	}
	return holder, err == nil
}

type downloadInput struct {
	TaskPath
	Expires   string `query:"expires"`
	Signature string `query:"signature"`
}

// admitDownload returns the task of a URL that may be used, and who was given that URL.
func (r routes) admitDownload(ctx context.Context, in *downloadInput) (*tasks.Task, model.Actor, error) {
	invalid := model.Refuse(events.CodeForbidden, "bad_download_url",
		"this download URL is not valid; use a task's downloadUrl whole and unchanged")
	task, err := r.tasks.Get(ctx, in.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, model.Actor{}, invalid
	} else if err != nil {
		return nil, model.Actor{}, err
	}
	given, genuine := holderOf(task, in.Expires, in.Signature)
	if !genuine {
		return nil, model.Actor{}, invalid
	}
	holder := r.Principals.ByActor(given)
	expires, _ := strconv.ParseInt(in.Expires, 10, 64) // it was signed
	var reason *model.Message
	switch {
	case task.Now.Unix() >= expires:
		reason = new(model.Say("download_expired",
			"this download URL has expired; get the task again for a fresh one, or run: sluice exports {task} -o FILE",
			"task", task.ID))
	case given.Name != task.Actor.Name && !holder.Admin:
		reason = new(model.Say("download_revoked",
			"this download URL was given to {who}, who is no longer an admin; ask the task's operator for the file",
			"who", given.Name))
	default:
		reason, err = r.withdrawn(ctx, task)
	}
	if reason != nil {
		err = httpapi.Audited(&model.Refusal{Code: events.CodeForbidden, Message: *reason}, model.AuditRecord{Actor: holder.Actor()})
	}
	return task, holder.Actor(), err
}

func (r routes) download(ctx context.Context, _ *httpapi.Call, in *downloadInput) (*huma.StreamResponse, error) {
	task, holder, err := r.admitDownload(ctx, in)
	if err != nil {
		return nil, err
	}
	blob, err := r.Blobs.NewReader(ctx, task.Blob)
	if blobs.Missing(err) {
		return nil, model.Refuse(events.CodeGone, "file_gone", "the file is no longer in the blob store; "+
			"export again. If the task is recent, check that every exporter has the same SLUICE_BLOB_URL")
	} else if err != nil {
		return nil, err
	}
	content, _, err := r.Store.Keys().OpenStream(task.Blob, blob)
	if err == nil {
		detail := fmt.Sprintf("report=%s format=%s rows=%d operator=%s", task.ReportCode, task.Format, task.Rows, task.Actor.Name)
		err = r.Audit.Record(ctx, model.AuditRecord{Actor: holder, Action: model.AuditDownload, Ref: task.ID, Detail: detail})
	}
	if err != nil {
		return nil, errors.Join(err, blob.Close())
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		defer blob.Close()
		ctx.SetHeader(events.HeaderExportRows, strconv.Itoa(task.Rows))
		ctx.SetHeader(events.HeaderExportTruncated, strconv.FormatBool(task.Truncated))
		// The length is the task's own, so that a blob that was cut shows as a cut download.
		httpapi.Download(task.FileName, table.MediaTypes[task.Format], task.Bytes, content).Body(ctx)
	}}, nil
}
