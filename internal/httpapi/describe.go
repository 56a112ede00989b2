package httpapi

import (
	"cmp"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// JSON describes a JSON body that a handler reads or writes itself.
func (a *API) JSON(example any) map[string]*huma.MediaType {
	schema := a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(example), true, "")
	return map[string]*huma.MediaType{"application/json": {Schema: schema}}
}

// DescribeJSON documents the body of a POST route that is already registered. Had
// huma known of the body sooner, it would have read and judged it first.
func (a *API) DescribeJSON(op huma.Operation, example any) {
	a.huma.OpenAPI().Paths[op.Path].Post.RequestBody = &huma.RequestBody{Required: true, Content: a.JSON(example)}
}

// DescribeUpload documents the multipart body of a POST route that is already
// registered. Had huma known of the body sooner, it would read it all into memory.
func (a *API) DescribeUpload(op huma.Operation, field string) {
	a.huma.OpenAPI().Paths[op.Path].Post.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"multipart/form-data": {Schema: &huma.Schema{
			Type: "object", Required: []string{field}, Properties: map[string]*huma.Schema{field: {Type: "string", Format: "binary"}},
		}},
	}}
}

// describeSpanningPath lists a route such as /items/{key...} as /items/{key},
// because OpenAPI has no way to write a parameter that spans slashes.
func (a *API) describeSpanningPath(op huma.Operation) {
	paths, plain := a.huma.OpenAPI().Paths, strings.ReplaceAll(op.Path, "...}", "}")
	if plain == op.Path || op.Hidden {
		return
	}
	item := paths[op.Path]
	delete(paths, op.Path)
	if paths[plain] == nil {
		paths[plain] = item
	}
	listed := paths[plain]
	listed.Get, listed.Put, listed.Delete = cmp.Or(item.Get, listed.Get), cmp.Or(item.Put, listed.Put), cmp.Or(item.Delete, listed.Delete)
}

const selfLimited = "selfLimited"

// SelfLimited exempts a route from MaxWaiting. Its handler must bound its requests itself.
func SelfLimited(op huma.Operation) huma.Operation {
	op.Metadata = map[string]any{selfLimited: true}
	return op
}

// Written is the output of a handler that has written its answer to Call.Response.
type Written = huma.StreamResponse

var written = &Written{Body: func(huma.Context) {}}

// Sent ends a handler that has answered with a status, or has failed before it wrote anything.
func (c *Call) Sent(status int, err error) (*Written, error) {
	if err != nil {
		return nil, err
	}
	c.sent = status
	return written, nil
}

// Conditional documents a route whose handler writes a JSON body like example, or answers 304.
// headers has the description of each header of those answers.
func (a *API) Conditional(op huma.Operation, example any, headers map[string]string) huma.Operation {
	described := map[string]*huma.Param{}
	for name, description := range headers {
		described[name] = &huma.Param{Description: description, Schema: &huma.Schema{Type: huma.TypeString}}
	}
	failure := huma.NewError(0, "")
	op.Responses = map[string]*huma.Response{
		strconv.Itoa(http.StatusOK):          {Description: "OK", Headers: described, Content: a.JSON(example)},
		strconv.Itoa(http.StatusNotModified): {Description: "Not Modified", Headers: described},
		"default":                            {Description: "Error", Content: a.JSON(failure)},
	}
	return op
}
