package spring

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

// Adapter serves Spring Cloud Config.
type Adapter struct{ Reader *reader.Service }

type configInput struct {
	Path                string `path:"path"`
	Accept              string `header:"Accept"`
	ResolvePlaceholders string `query:"resolvePlaceholders" enum:"true,false"`
	// UseDefaultLabel is only declared here. It counts even with no value.
	UseDefaultLabel string `query:"useDefaultLabel"`
}

// Routes registers its route. Spring defines the protocol, so the OpenAPI document leaves it out.
func (a Adapter) Routes(api *httpapi.API) {
	op := huma.Operation{OperationID: "getSpringConfig", Method: http.MethodGet, Path: httpapi.SpringPrefix + "{path...}", Hidden: true}
	httpapi.Route(api, httpapi.TakesBasic(httpapi.SelfLimited(op)), a.config)
}

func (a Adapter) config(ctx context.Context, call *httpapi.Call, in *configInput) (*httpapi.Written, error) {
	segments := strings.Split(strings.TrimSuffix(in.Path, "/"), "/")
	if call.Request.URL.Query().Has("useDefaultLabel") && len(segments) > 2 {
		segments = slices.Insert(segments, 2, "main")
	}
	request, err := Parse(segments, in.Accept)
	if errors.Is(err, ErrUnknownLabel) {
		// On a 404, and nothing else, the client goes on to its next label.
		return nil, &model.Refusal{Code: events.CodeNotFound, Message: model.MessageOf(err)}
	} else if err != nil {
		return nil, err
	}
	if in.ResolvePlaceholders == "true" && request.Form != PlainFile {
		return nil, model.RefuseField("resolvePlaceholders", "no_placeholders", "cannot be true; values are served as they are stored")
	}
	caller := httpreply.CallerOf(call, model.ClientSpring)
	q := reader.Read{Caller: caller, Stack: request.Stack(), AnyEnv: request.Preliminary(), Spellings: request.Spellings()}
	v, err := a.Reader.Resolve(ctx, q)
	if err != nil {
		return nil, httpreply.RetryLater(call, err)
	}
	defer v.Close()
	// An environment with no sources is an answer, since an application may have all that it needs in its own files.
	if request.Form.IsFile() && !v.Exists() {
		return nil, q.ErrNothingPublished()
	}
	if request.Preliminary() {
		v.Remember()
	}
	// Anybody may fetch a file, but who asks for an environment is about to run it.
	if httpreply.Named(call) || !request.Form.IsFile() {
		a.Reader.Runs(q, v.Namespaces)
	}
	if request.Form == PlainFile {
		text, err := request.plainFile(ctx, q, v, in.ResolvePlaceholders != "false")
		if err != nil {
			return nil, err
		}
		return httpreply.Send(call, v, reader.AsText(text), "")
	}
	stack := v.Layers
	reply := reader.Reply{ContentType: string(request.Form)}
	reply.Write = func(ctx context.Context, w io.Writer) error { return request.Write(ctx, w, stack) }
	if !request.Form.IsFile() {
		// A file takes working memory that the cache does not count, so it waits for a turn to be streamed.
		reply.Variant = fmt.Sprintf("spring %q", request)
	}
	return httpreply.Send(call, v, reply, "")
}

// Write writes the reply, in which a later layer wins. If it returns an error, what it wrote may be incomplete.
func (r Request) Write(ctx context.Context, w io.Writer, stack []*reader.Snapshot) error {
	switch r.Form {
	case Properties:
		return writeProperties(ctx, w, stack)
	case YAML:
		return writeNested(ctx, w, render.YAML, stack)
	case JSON:
		return writeNested(ctx, w, render.JSON, stack)
	}
	return r.writeEnvironment(ctx, w, stack)
}
