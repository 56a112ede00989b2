package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Errorf returns an API error.
func Errorf(code int, format string, args ...any) *events.Error {
	return &events.Error{Code: code, Message: fmt.Sprintf(format, args...), Details: []events.Detail{}}
}

// Invalid returns a validation error that lists the faults, or nil if there are none.
func Invalid(faults ...events.Detail) error {
	if len(faults) == 0 {
		return nil
	}
	return &events.Error{Code: events.CodeInvalid, Message: "the request is not valid", Details: faults}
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

// explain turns a handler's error into one that is safe and useful to show.
func (a *API) explain(ctx context.Context, route string, err error) *events.Error {
	if e, ok := errors.AsType[*events.Error](err); ok {
		return e
	}
	if held, ok := errors.AsType[*store.HeldError](err); ok {
		return Errorf(events.CodeHeld, "%s", held)
	}
	switch {
	case errors.Is(err, store.ErrStale):
		return Errorf(events.CodeStale, "%s", store.ErrStale)
	case errors.Is(err, store.ErrBelowFloor):
		return Errorf(events.CodeGone, "%s; use a later revision", store.ErrBelowFloor)
	case ctx.Err() != nil:
		return Errorf(49901, "the caller went away")
	}
	a.Log.Error("request failed", "route", route, "error", err)
	if store.Cause(err) != "" {
		return Errorf(events.CodeUnavailable, "the database or the blob store is busy or out of reach; try again, and if this was a write, first check whether it happened")
	}
	return Errorf(events.CodeInternal, "the server could not do this; its log has the cause, and `sluice doctor` may name the fix")
}

func writeError(w http.ResponseWriter, e *events.Error) (status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.GetStatus())
	_ = json.NewEncoder(w).Encode(e) // the caller has gone
	return e.GetStatus()
}
