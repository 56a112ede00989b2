package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// LanguageOf returns the language that a request asks for.
func LanguageOf(r *http.Request) catalog.Language {
	return catalog.Accepted(r.Header.Get("Accept-Language"))
}

// answer returns a failure as the API sends it.
func answer(f *model.Refusal, language catalog.Language) *events.Error {
	e := &events.Error{Code: f.Code, Message: language.Text(f.Message), MessageCode: f.Message.Gist(), Details: []events.Detail{}}
	for _, fault := range f.Faults {
		d := events.Detail{Field: fault.Field, Message: fault.Message, Code: fault.Code, Params: fault.ParamMap()}
		d.Message, d.Params = language.Fault(d)
		e.Details = append(e.Details, d)
	}
	return e
}

// huma builds its own errors through these variables.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		return answer(humaFailure(status, message, causes), catalog.English)
	}
	huma.NewErrorWithContext = func(ctx huma.Context, status int, message string, causes ...error) huma.StatusError {
		return answer(humaFailure(status, message, causes), catalog.Accepted(ctx.Header("Accept-Language")))
	}
}

func humaFailure(status int, message string, causes []error) *model.Refusal {
	f := model.Refuse(status*100+1, "unreadable_request", "{cause}", "cause", message)
	if status == http.StatusUnprocessableEntity {
		f = &model.Refusal{Code: events.CodeInvalid, Message: model.NotValid}
	}
	for _, cause := range causes {
		if refusal, ok := errors.AsType[*model.Refusal](cause); ok {
			f.Faults = append(f.Faults, refusal.Faults...)
		}
		// The offending value is left out: it may be a secret.
		if d, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			_, field, nested := strings.Cut(d.Location, ".")
			if !nested {
				field = d.Location
			}
			f.Faults = append(f.Faults, model.Say("against_schema", "{cause}", "cause", d.Message).In(field))
		}
	}
	return f
}

// known returns the answer to an error that is the caller's to deal with, or else nil.
func known(err error) *model.Refusal {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range joined.Unwrap() {
			if e := known(one); e != nil {
				return e
			}
		}
	}
	if refusal, ok := errors.AsType[*model.Refusal](err); ok {
		if refusal.Message.Text == "" {
			return &model.Refusal{Code: events.CodeInvalid, Message: refusal.AsMessage(), Faults: refusal.Faults}
		}
		return refusal
	}
	switch first, queued := errors.AsType[*model.QueueError](err); {
	case queued && first.Held:
		return model.Refuse(events.CodeHeld, "namespace_held",
			"import {import} by {who} holds this namespace; wait for it to finish, or run: sluice cancel {import}",
			"import", first.ImportID, "who", first.Operator)
	case queued:
		return model.Refuse(events.CodeHeld, "namespace_held.queued",
			"import {import} by {who} was accepted earlier and may change this namespace; "+
				"wait for it to finish, or run: sluice cancel {import}",
			"import", first.ImportID, "who", first.Operator)
	case errors.Is(err, model.ErrStale):
		return model.Refuse(events.CodeStale, "stale_preview", "the configuration has changed since this preview was made; preview again")
	case errors.Is(err, model.ErrSkipped):
		return model.Refuse(events.CodeGone, "revision_skipped", "the revision was skipped when the database was recovered from a backup; "+
			"use the latest revision, or one from an item's history")
	case errors.Is(err, model.ErrBelowFloor):
		return model.Refuse(events.CodeGone, "revision_removed", "the revision has been removed by retention; use a later revision")
	}
	return nil
}

// recorded is an answer, with what the audit log is to say of it.
type recorded struct {
	error
	record model.AuditRecord
}

func (r recorded) Unwrap() error { return r.error }

// Audited returns err with the fields of its audit record that the request's token and path do not give.
// Every 403 is recorded without it, but a 404 that hides something for want of a grant needs it.
func Audited(err error, record model.AuditRecord) error { return recorded{err, record} }

// Refuse returns the answer to an error that no route returns, having recorded or logged it as a route's would be.
func (a *API) Refuse(ctx context.Context, p *auth.Principal, operation string, err error) *model.Refusal {
	a.recordRefusal(ctx, p, func(string) string { return "" }, operation, err)
	return a.explain(ctx, operation, err)
}

// recordRefusal records a handler's error, if it refuses a known principal. path gives the parameters of the request's path.
func (a *API) recordRefusal(ctx context.Context, p *auth.Principal, path func(string) string, route string, err error) {
	failure := known(err)
	if failure == nil || a.Refused == nil {
		return
	}
	given, marked := errors.AsType[recorded](err)
	hidden := marked && failure.Code == events.CodeNotFound
	if failure.Code/100 != http.StatusForbidden && !hidden {
		return
	}
	record := given.record
	if p != nil {
		record.Actor = p.Actor()
	}
	if record.Actor.Name == "" {
		return
	}
	if path("app") != "" && path("env") != "" {
		record.Name = cmp.Or(record.Name, NamespacePath{App: path("app"), Env: path("env")}.Name())
		record.Key = path("key")
	}
	record.Ref = cmp.Or(record.Ref, path("id"), path("taskId"))
	// The answer's details are left out, because they may quote the request.
	record.Detail = route + ": " + cmp.Or(record.Detail, failure.Message.Text)
	a.Refused(ctx, record)
}

// explain turns a handler's error into one that is safe and useful to show.
func (a *API) explain(ctx context.Context, route string, err error) *model.Refusal {
	if e := known(err); e != nil {
		return e
	}
	if ctx.Err() != nil {
		return model.Refuse(49901, "caller_gone", "the caller went away")
	}
	a.Log.Error("request failed", "route", route, "error", err)
	if errors.Is(err, model.ErrUnavailable) {
		return model.Refuse(events.CodeUnavailable, "unavailable", "the database or the blob store is busy or out of reach; try again, "+
			"and if this was a write, first check whether it happened")
	}
	return model.Refuse(events.CodeInternal, "internal",
		"the server could not do this; its log has the cause, and `sluice doctor` may name the fix")
}

func writeError(w http.ResponseWriter, r *http.Request, f *model.Refusal) (status int) {
	e := answer(f, LanguageOf(r))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.GetStatus())
	_ = json.NewEncoder(w).Encode(e) // the caller has gone
	return e.GetStatus()
}
