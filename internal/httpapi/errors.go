package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Errorf returns an API error.
func Errorf(code int, format string, args ...any) *events.Error {
	return &events.Error{Code: code, Message: fmt.Sprintf(format, args...), Details: []events.Detail{}}
}

// Invalid returns the refusal of a request that has one fault.
func Invalid(field, message string) error {
	return model.InvalidRequest(model.Fault{Field: field, Message: message})
}

// huma builds its own errors through this variable.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		if status == http.StatusUnprocessableEntity {
			status, message = http.StatusBadRequest, "the request is not valid"
		}
		e := Errorf(status*100+1, "%s", message)
		for _, cause := range causes {
			// The offending value is left out: it may be a secret.
			if d, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				_, field, nested := strings.Cut(d.Location, ".")
				if !nested {
					field = d.Location
				}
				e.Details = append(e.Details, events.Detail{Field: field, Message: d.Message})
			}
		}
		return e
	}
}

var refusalCodes = map[model.Grounds]int{
	model.Invalid: events.CodeInvalid, model.Forbidden: events.CodeForbidden,
	model.TooLarge: events.CodeTooLarge, model.TooMany: events.CodeTooMany,
}

// known returns the answer to an error that is the caller's to deal with, or else nil.
func known(err error) *events.Error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range joined.Unwrap() {
			if e := known(one); e != nil {
				return e
			}
		}
	}
	if refusal, ok := errors.AsType[*model.Refusal](err); ok {
		e := Errorf(refusalCodes[refusal.Grounds], "%s", cmp.Or(refusal.Message, refusal.Error()))
		for _, f := range refusal.Faults {
			e.Details = append(e.Details, events.Detail{Field: f.Field, Message: f.Message, Code: f.Code, Params: f.ParamMap()})
		}
		return e
	}
	if e, ok := errors.AsType[*events.Error](err); ok {
		return e
	}
	if held, ok := errors.AsType[*model.HeldError](err); ok {
		return Errorf(events.CodeHeld, "import %s by %s holds this namespace; wait for it to finish, or run: sluice cancel %[1]s",
			held.ImportID, held.Operator)
	}
	switch {
	case errors.Is(err, model.ErrStale):
		return Errorf(events.CodeStale, "%s; preview again", model.ErrStale)
	case errors.Is(err, model.ErrSkipped):
		return Errorf(events.CodeGone, "%s; use the latest revision, or one from an item's history", model.ErrSkipped)
	case errors.Is(err, model.ErrBelowFloor):
		return Errorf(events.CodeGone, "%s; use a later revision", model.ErrBelowFloor)
	}
	return nil
}

// recorded is an answer, with what the audit log is to say of it.
type recorded struct {
	error
	record model.AuditRecord
}

func (r recorded) Unwrap() error { return r.error }

// Refuse returns answer with the fields of its audit record that the request's token and path do not give.
// Every 403 is recorded without it, but a 404 that hides something for want of a grant needs it.
func Refuse(answer error, record model.AuditRecord) error { return recorded{answer, record} }

// recordRefusal records a handler's error, if it refuses a known principal.
func (a *API) recordRefusal(ctx context.Context, call *Call, route string, err error) {
	answer := known(err)
	if answer == nil || a.Refused == nil {
		return
	}
	given, marked := errors.AsType[recorded](err)
	hidden := marked && answer.Code == events.CodeNotFound
	if answer.GetStatus() != http.StatusForbidden && !hidden {
		return
	}
	record, path := given.record, call.Request.PathValue
	if call.Principal != nil {
		record.Actor = call.Actor()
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
	record.Detail = route + ": " + cmp.Or(record.Detail, answer.Message)
	a.Refused(ctx, record)
}

// explain turns a handler's error into one that is safe and useful to show.
func (a *API) explain(ctx context.Context, route string, err error) *events.Error {
	if e := known(err); e != nil {
		return e
	}
	if ctx.Err() != nil {
		return Errorf(49901, "the caller went away")
	}
	a.Log.Error("request failed", "route", route, "error", err)
	if errors.Is(err, model.ErrUnavailable) {
		return Errorf(events.CodeUnavailable, "the database or the blob store is busy or out of reach; try again, "+
			"and if this was a write, first check whether it happened")
	}
	return Errorf(events.CodeInternal, "the server could not do this; its log has the cause, and `sluice doctor` may name the fix")
}

func writeError(w http.ResponseWriter, e *events.Error) (status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.GetStatus())
	_ = json.NewEncoder(w).Encode(e) // the caller has gone
	return e.GetStatus()
}
