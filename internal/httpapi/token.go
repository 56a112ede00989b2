package httpapi

import (
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/auth/signin"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Where other systems' protocols live.
const (
	SpringPrefix = "/spring/"
	ApolloPrefix = "/apollo/"
	NacosPrefix  = "/nacos/"
)

const takesBasic = "takesBasic"

// TakesBasic lets a route's token also come as a Basic password, with any user name. A browser
// repeats Basic credentials by itself, so this is only for routes that change nothing.
func TakesBasic(op huma.Operation) huma.Operation {
	metadata := map[string]any{takesBasic: true}
	maps.Copy(metadata, op.Metadata)
	op.Metadata = metadata
	return op
}

// tokenOf returns the token that a request presents in a way that its route takes.
func tokenOf(op *huma.Operation, r *http.Request) (token string, ok bool) {
	if _, password, ok := r.BasicAuth(); ok && op.Metadata[takesBasic] != nil {
		return password, true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

// authenticate finds the principal of a call, if its route needs one.
func (a *API) authenticate(op *huma.Operation, call *Call) *model.Refusal {
	if len(op.Security) == 0 {
		return nil
	}
	token, presented := tokenOf(op, call.Request)
	if !presented {
		return challenge(op, call.Response)
	}
	if call.Principal = a.Principals.ByToken(token); call.Principal != nil {
		return nil
	}
	identity, err := a.identify(call.Request.Context(), token)
	if err != nil {
		refusal := challenge(op, call.Response)
		if !errors.Is(err, signin.ErrNotJWT) {
			refusal = a.explainSignIn(err)
		}
		return refusal
	}
	caller, refusal := a.callerOf(identity)
	if refusal == nil {
		call.Principal = caller
	}
	return refusal
}

// challenge returns the answer to a request that has no good token.
func challenge(op *huma.Operation, w http.ResponseWriter) *model.Refusal {
	if op.Metadata[takesBasic] != nil {
		w.Header().Set("WWW-Authenticate", `Basic realm="Sluice", charset="UTF-8"`)
		return model.Refuse(events.CodeUnauthenticated, "bad_token.basic",
			"the token is missing or wrong; send it as the Basic password (in Spring, set spring.cloud.config.password)")
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	return model.Refuse(events.CodeUnauthenticated, "bad_token",
		"the token is missing or wrong; send Authorization: Bearer TOKEN (for commands, set SLUICE_TOKEN or run `sluice login`)")
}
