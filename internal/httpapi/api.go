// Package httpapi is what every service's routes share: authentication, one error
// shape, per-principal limits, metrics and the OpenAPI document.
//
// A route is closed unless it is registered with Open. Which namespaces a
// principal may touch is for each route to ask the Principal.
package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/auth/signin"
	"github.com/sluice/sluice/internal/httpapi/park"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
)

// Prefix is where the API lives.
const Prefix = "/api/v1"

// Config is what an API needs.
type Config struct {
	Version    string
	Principals *auth.Directory
	// Providers returns the OpenID providers that are in effect.
	Providers func() signin.Providers
	// Keys seal an address that a provider has verified apart from its token.
	Keys *secret.Keys
	// Refused is told of each refusal of a known principal. It may be nil.
	Refused func(context.Context, model.AuditRecord)
	// MaxWaiting bounds one principal's requests in progress, apart from those to SelfLimited routes.
	MaxWaiting int
	// Stopping ends when the process starts to shut down.
	Stopping context.Context
	Log      *slog.Logger
	Metrics  prometheus.Registerer
}

// API holds the routes of one process.
type API struct {
	Config
	huma             huma.API
	requests         *prometheus.HistogramVec
	providerWarnings rate.Sometimes

	mu      sync.Mutex
	waiting map[string]int
}

// New serves an API, and its OpenAPI document, on mux.
func New(mux *http.ServeMux, cfg Config) *API {
	doc := huma.DefaultConfig("Sluice", cfg.Version)
	doc.Info.Description = "Imports, configuration and reports. Every error has the same shape and lists every fault at once."
	doc.CreateHooks, doc.DocsPath, doc.SchemasPath = nil, "", ""
	doc.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	doc.Formats = map[string]huma.Format{"application/json": strictJSON, "json": strictJSON}
	// A misspelt dryRun must not turn a preview into a real import.
	doc.RejectUnknownQueryParameters = true
	a := &API{Config: cfg, huma: humago.New(mux, doc), waiting: map[string]int{}}
	a.providerWarnings.Interval = time.Minute
	a.requests = promauto.With(cfg.Metrics).NewHistogramVec(prometheus.HistogramOpts{
		Name: "sluice_http_request_seconds", Help: "How long API requests took, waiting included.",
		Buckets: []float64{.005, .025, .1, .25, 1, 2.5, 10, 30, 120},
	}, []string{"route", "code"})
	a.huma.UseMiddleware(a.admit)
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, r, model.Refuse(events.CodeNotFound, "no_route",
			"this server has no route {method} {path}; /openapi.json lists its routes",
			"method", r.Method, "path", model.Cut(r.URL.EscapedPath(), 200)))
	})
	return a
}

type callKey struct{}

func (a *API) admit(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	call := &Call{TraceParent: events.TraceParent(ctx.Header("traceparent")), Request: r, Response: w, Stopping: a.Stopping}
	call.Spot = park.SpotOf(w, r)
	// The status stays at 500 if the handler breaks its answer off.
	status := http.StatusInternalServerError
	defer func() {
		if !call.Spot.Parked() {
			a.requests.WithLabelValues(ctx.Operation().OperationID, strconv.Itoa(status)).Observe(time.Since(call.Spot.Began).Seconds())
		}
	}()
	ctx.SetHeader("Cache-Control", "no-store")
	ctx.SetHeader("X-Content-Type-Options", "nosniff")
	if refusal := a.authenticate(ctx.Operation(), call); refusal != nil {
		status = writeError(w, r, refusal)
		return
	}
	if call.Principal != nil && ctx.Operation().Metadata[selfLimited] == nil {
		inProgress := a.count(call.Name, 1)
		defer a.count(call.Name, -1)
		if inProgress > a.MaxWaiting {
			ctx.SetHeader("Retry-After", "1")
			status = writeError(w, r, model.Refuse(events.CodeTooMany, "too_many_requests",
				"{who} already has {limit} requests in progress; wait for some to end, or raise limits.waiting",
				"who", call.Name, "limit", a.MaxWaiting))
			return
		}
	}
	if refusal := checkQuery(ctx.Operation(), r.URL.RawQuery); refusal != nil {
		status = writeError(w, r, refusal)
		return
	}
	next(huma.WithValue(ctx, callKey{}, call))
	status = max(ctx.Status(), call.sent, http.StatusOK)
}

func (a *API) count(name string, delta int) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting[name] += delta
	if a.waiting[name] == 0 {
		delete(a.waiting, name)
	}
	return a.waiting[name]
}

// Op describes a route, such as "GET /imports/{id}".
func Op(id, route, summary string) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	tag := strings.Split(path, "/")[1]
	return huma.Operation{OperationID: id, Method: method, Path: Prefix + path, Summary: summary, Tags: []string{tag}}
}

// Route registers a route that needs a token.
func Route[I, O any](a *API, op huma.Operation, handle func(context.Context, *Call, *I) (*O, error)) {
	op.Security = []map[string][]string{{"token": {}}}
	Open(a, op, handle)
}

// Open registers a route that needs no token, so its Call has no Principal. The
// handler must have another proof, such as a signed URL.
func Open[I, O any](a *API, op huma.Operation, handle func(context.Context, *Call, *I) (*O, error)) {
	huma.Register(a.huma, op, func(ctx context.Context, in *I) (*O, error) {
		call := ctx.Value(callKey{}).(*Call)
		out, err := handle(ctx, call, in)
		if errors.Is(err, auth.ErrOutdated) && call.Request.Method == http.MethodGet {
			// The caller's access changed while it waited. It is answered under the new access, and does not wait again.
			stopped, stop := context.WithCancel(ctx)
			stop()
			call.Stopping, call.Principal = stopped, nil
			if refusal := a.authenticate(&op, call); refusal != nil {
				return nil, answer(refusal, call.Language())
			}
			out, err = handle(ctx, call, in)
		}
		if errors.Is(err, park.ErrParked) {
			panic(http.ErrAbortHandler) // returning would write an answer
		}
		if err != nil {
			a.recordRefusal(ctx, call.Principal, call.Request.PathValue, op.OperationID, err)
			return nil, answer(a.explain(ctx, op.OperationID, err), call.Language())
		}
		return out, nil
	})
	a.describeSpanningPath(op)
}
