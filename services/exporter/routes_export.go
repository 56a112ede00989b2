package exporter

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/report"
)

const (
	// countTime bounds the count that chooses the mode. A query that is slower than this gets a task.
	countTime = 2 * time.Second
	// turnTime is how long a sync export waits for a place in its lane.
	turnTime = 5 * time.Second
)

// Once is the input that makes a request for a task safe to repeat.
type Once struct {
	Key string `header:"Idempotency-Key" maxLength:"255" doc:"A repeat with the same key and body returns the first task"`
}

type exportInput struct {
	Once
	Encoding string `query:"encoding" enum:"base64" doc:"Wrap the file in JSON"`
}

func (r routes) readRequest(call *httpapi.Call, catalog *Catalog, mode string) (*report.Plan, []byte, error) {
	body, err := io.ReadAll(io.LimitReader(call.Request.Body, report.MaxRequestBytes+1))
	if err != nil {
		return nil, nil, model.RefuseField("body", "body_cut_short", "was cut short; send it again")
	}
	plan, err := catalog.Check(body, call.Principal, r.Callbacks.Check)
	if err != nil {
		r.metrics.count(mode, outcomeRefused)
		return nil, nil, httpapi.Audited(err, model.AuditRecord{Detail: refused(plan, err)})
	}
	return plan, body, nil
}

func (r routes) exportLater(ctx context.Context, call *httpapi.Call, in *struct {
	Once
	Count bool `query:"count" doc:"Count for up to two seconds first, and refuse now an export that would fail for too many rows"`
}) (*taskOutput, error) {
	catalog := r.catalog.Load()
	plan, body, err := r.readRequest(call, catalog, modeAsync)
	if err != nil {
		return nil, err
	}
	if j := catalog.newJob(plan, ""); in.Count && j.tooMany != nil {
		// A count that fails or is slow decides nothing: the task finds out for itself.
		if n, err := j.count(ctx, j.limit+1); err == nil && n > j.limit {
			r.metrics.count(modeAsync, outcomeRefused)
			return nil, j.tooMany
		}
	}
	return r.startTask(ctx, call, plan, body, in.Key)
}

type taskOutput struct {
	Location string `header:"Location"`
	Body     events.Task
}

func (r routes) startTask(ctx context.Context, call *httpapi.Call, plan *report.Plan, body []byte, key string) (*taskOutput, error) {
	var onceKey []string
	if key != "" {
		onceKey = []string{"http", call.Name, key}
	}
	task := newTask(plan, call.TraceParent)
	recorded, err := r.accept(ctx, task, body, onceKey...)
	if err != nil {
		return nil, err
	}
	if recorded.ID != task.ID {
		if first, err := r.tasks.Request(ctx, recorded.Seq); err != nil {
			return nil, err
		} else if !bytes.Equal(first, body) {
			return nil, model.Refuse(events.CodeKeyReused, "key_reused.task",
				"this Idempotency-Key belongs to task {task}, whose request was different; use a new key", "task", recorded.ID)
		}
	}
	shown, err := r.show(ctx, call, recorded)
	return &taskOutput{httpapi.Prefix + tasksPath + "/" + recorded.ID, shown}, err
}

func (r routes) exportNow(ctx context.Context, call *httpapi.Call, in *exportInput) (*huma.StreamResponse, error) {
	catalog := r.catalog.Load()
	plan, body, err := r.readRequest(call, catalog, modeSync)
	if err != nil {
		return nil, err
	}
	f, err := r.trySync(ctx, catalog, plan)
	if err != nil {
		return nil, err
	}
	if f != nil {
		context.AfterFunc(ctx, f.discard)
		err := r.Audit.Record(ctx, model.AuditRecord{Actor: call.Actor(), Action: model.AuditExport, Detail: plan.Summary()})
		if err != nil {
			return nil, err
		}
		return sendFile(f, in.Encoding != ""), nil
	}
	task, err := r.startTask(ctx, call, plan, body, in.Key)
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", "application/json")
		ctx.SetHeader("Location", task.Location)
		ctx.SetStatus(http.StatusAccepted)
		_ = json.NewEncoder(ctx.BodyWriter()).Encode(task.Body) // the caller has gone
	}}, err
}

// trySync writes a plan's file while the caller waits. It returns neither a file nor an error if the export is to be a task.
func (s *Service) trySync(ctx context.Context, catalog *Catalog, plan *report.Plan) (*file, error) {
	forced := plan.Async != nil
	if plan.CallbackURL != "" || forced && *plan.Async {
		return nil, nil
	}
	j := catalog.newJob(plan, "")
	if forced && (j.limit > events.MaxSyncRows || plan.MaxRows == 0 && j.limit == events.MaxSyncRows) {
		j.limit, j.tooMany = events.MaxSyncRows, report.TooMany("async", "too_many_matches.sync",
			`more than 100,000 rows match, which is too many for "async": false; remove it and set maxRows, or narrow the filters`)
	}
	if later, err := s.chooseMode(ctx, j, forced); later || err != nil {
		return nil, err
	}
	var leave func()
	_ = loop.Until(ctx, turnTime, &s.Store.Changed, func() (entered bool, _ error) {
		leave, entered = s.direct.TryEnter(plan.Caller.Name)
		return entered, nil
	})
	if leave == nil {
		if forced {
			return nil, model.Refuse(events.CodeTooMany, "exporter_busy",
				`this exporter is busy with {count} other files; try again, remove "async": false, or raise export.workers`,
				"count", s.Export.Workers)
		}
		return nil, ctx.Err()
	}
	defer leave()
	f, err := s.export(ctx, j, modeSync)
	switch {
	case err == nil:
		s.metrics.succeeded(modeSync, f.Truncated)
		s.Log.Info("file exported", "report", plan.Report.Code, "operator", plan.Caller.Name, "rows", f.Rows, "reveal", plan.Reveal)
	case ctx.Err() != nil:
		s.metrics.count(modeSync, outcomeCancelled)
	default:
		err = s.syncFailed(j, err)
	}
	return f, err
}

// chooseMode counts no further than it needs to refuse a job, or to make it a task.
func (s *Service) chooseMode(ctx context.Context, j *job, forced bool) (later bool, err error) {
	bound := j.limit
	if j.tooMany == nil {
		if forced || j.limit <= events.AutoAsyncRows {
			return false, nil
		}
		bound = events.AutoAsyncRows
	}
	switch n, err := j.count(ctx, bound+1); {
	case errors.Is(err, errNotCounted):
		return !forced, ctx.Err()
	case err != nil:
		return false, s.syncFailed(j, err)
	case n > j.limit && j.tooMany != nil:
		s.metrics.count(modeSync, outcomeRefused)
		return false, j.tooMany
	default:
		return !forced && n > events.AutoAsyncRows, nil
	}
}

var errNotCounted = errors.New("the count did not end in time")

// count counts a job's rows, no further than a bound, for at most countTime.
func (j *job) count(ctx context.Context, bound int) (int, error) {
	counting, cancel := context.WithTimeout(ctx, countTime)
	defer cancel()
	n, err := j.sources.Count(counting, j.label(), j.Plan, bound)
	if err != nil && counting.Err() != nil {
		return 0, errNotCounted
	}
	return n, err
}

// syncFailed records a failure, and keeps the outage of a report's source from being told as one of Sluice's own database.
func (s *Service) syncFailed(j *job, err error) error {
	s.metrics.count(modeSync, outcomeFailed)
	s.Log.Warn("export failed", "report", j.Report.Code, "operator", j.Caller.Name, "error", err)
	if db.Cause(err) == "" {
		return err
	}
	return model.Refuse(events.CodeUnavailable, "source_unavailable",
		`the report's source is busy or out of reach, or cut the query short; try again, or use "async": true, which retries`)
}

func sendFile(f *file, asJSON bool) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader(events.HeaderExportRows, strconv.Itoa(f.Rows))
		ctx.SetHeader(events.HeaderExportTruncated, strconv.FormatBool(f.Truncated))
		if !asJSON {
			httpapi.Download(f.FileName, f.ContentType, f.Bytes, f.content()).Body(ctx)
			return
		}
		// The content is streamed into the object, so that the file is never in memory.
		head, _ := json.Marshal(f.ExportedFile) // strings and numbers
		head, tail := append(head[:len(head)-1], `,"content":"`...), "\"}\n"
		ctx.SetHeader("Content-Type", "application/json")
		ctx.SetHeader("Content-Length", strconv.Itoa(len(head)+base64.StdEncoding.EncodedLen(int(f.Bytes))+len(tail)))
		_, _ = ctx.BodyWriter().Write(head)
		encoder := base64.NewEncoder(base64.StdEncoding, ctx.BodyWriter())
		if _, err := io.Copy(encoder, f.content()); err == nil && encoder.Close() == nil {
			_, _ = io.WriteString(ctx.BodyWriter(), tail)
		}
	}}
}
