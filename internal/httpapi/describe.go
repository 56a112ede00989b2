package httpapi

import (
	"cmp"
	"reflect"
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
