// Package httpapi is what every service's routes share: authentication, one error
// shape, per-principal limits, metrics and the OpenAPI document.
//
// A route is closed unless it is registered with Open. Which namespaces a
// principal may touch is for each route to ask the Principal.
package httpapi

import (
	"context"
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

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Prefix is where the API lives.
const Prefix = "/api/v1"

// Config is what an API needs.
type Config struct {
	Version    string
	Principals *auth.Directory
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
	huma     huma.API
	requests *prometheus.HistogramVec

	mu      sync.Mutex
	waiting map[*auth.Principal]int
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
	a := &API{Config: cfg, huma: humago.New(mux, doc), waiting: map[*auth.Principal]int{}}
	a.requests = promauto.With(cfg.Metrics).NewHistogramVec(prometheus.HistogramOpts{
		Name: "sluice_http_request_seconds", Help: "How long API requests took, waiting included.",
		Buckets: []float64{.005, .025, .1, .25, 1, 2.5, 10, 30, 120},
	}, []string{"route", "code"})
	a.huma.UseMiddleware(a.admit)
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, Errorf(events.CodeNotFound,
			"this server has no route %s %.200s; /openapi.json lists its routes", r.Method, r.URL.EscapedPath()))
	})
	return a
}

type callKey struct{}

func (a *API) admit(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	call := &Call{TraceParent: events.TraceParent(ctx.Header("traceparent")), Request: r, Response: w}
	// The status stays at 500 if the handler breaks its answer off.
	start, status := time.Now(), http.StatusInternalServerError
	defer func() {
		a.requests.WithLabelValues(ctx.Operation().OperationID, strconv.Itoa(status)).Observe(time.Since(start).Seconds())
	}()
	ctx.SetHeader("Cache-Control", "no-store")
	ctx.SetHeader("X-Content-Type-Options", "nosniff")
	if len(ctx.Operation().Security) > 0 {
		token, presented := tokenOf(ctx.Operation(), r)
		call.Principal = a.Principals.ByToken(token)
		if call.Principal == nil || !presented {
			status = challenge(ctx.Operation(), w)
			return
		}
	}
	if call.Principal != nil && ctx.Operation().Metadata[selfLimited] == nil {
		inProgress := a.count(call.Principal, 1)
		defer a.count(call.Principal, -1)
		if inProgress > a.MaxWaiting {
			ctx.SetHeader("Retry-After", "1")
			status = writeError(w, Errorf(events.CodeTooMany,
				"%s already has %d requests in progress; wait for some to end, or raise limits.waiting", call.Name, a.MaxWaiting))
			return
		}
	}
	if refusal := checkQuery(ctx.Operation(), r.URL.RawQuery); refusal != nil {
		status = writeError(w, refusal)
		return
	}
	next(huma.WithValue(ctx, callKey{}, call))
	status = max(ctx.Status(), call.sent, http.StatusOK)
}

func (a *API) count(p *auth.Principal, delta int) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting[p] += delta
	return a.waiting[p]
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
		out, err := handle(ctx, ctx.Value(callKey{}).(*Call), in)
		if err != nil {
			a.recordRefusal(ctx, ctx.Value(callKey{}).(*Call), op.OperationID, err)
			return nil, a.explain(ctx, op.OperationID, err)
		}
		return out, nil
	})
	a.describeSpanningPath(op)
}
