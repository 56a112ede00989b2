package httpapi

import (
	"reflect"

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
