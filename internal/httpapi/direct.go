package httpapi

import (
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
)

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
