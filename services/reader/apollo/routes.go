package apollo

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
)

// Adapter serves Apollo's routes.
type Adapter struct {
	Reader     *reader.Service
	Principals *auth.Directory
	// Keys returns those that are in effect.
	Keys func() Keys
}

// Routes registers them under /apollo/{env} and, for clients that take no path, at the top.
func (a Adapter) Routes(api *httpapi.API) {
	const namespace = "/{appId}/{cluster}/{namespace}"
	for name, prefix := range map[string]string{"apollo": httpapi.ApolloPrefix + "{env}", "bareApollo": ""} {
		httpapi.Open(api, op(name+"Services", prefix+"/services/config"), discover)
		httpapi.Open(api, op(name+"Config", prefix+"/configs"+namespace), signed(a, a.config(asConfig)))
		httpapi.Open(api, op(name+"Properties", prefix+"/configfiles"+namespace), signed(a, a.config(asProperties)))
		httpapi.Open(api, op(name+"JSON", prefix+"/configfiles/json"+namespace), signed(a, a.config(asJSON)))
		httpapi.Open(api, op(name+"Raw", prefix+"/configfiles/raw"+namespace), signed(a, a.config(asRaw)))
		httpapi.Open(api, op(name+"Notifications", prefix+"/notifications/v2"), signed(a, a.notifications))
	}
}

// op lets unknown parameters pass, because each of Apollo's clients adds some of its own.
func op(id, path string) huma.Operation {
	return httpapi.SelfLimited(huma.Operation{OperationID: id, Method: http.MethodGet, Path: path, Hidden: true, SkipValidateParams: true})
}

// signed gives a handler the principal who signed the request, and its env, or refuses it.
func signed[I interface{ setEnv(string) }, O any](
	a Adapter, handle func(context.Context, *httpapi.Call, I) (*O, error),
) func(context.Context, *httpapi.Call, I) (*O, error) {
	return func(ctx context.Context, call *httpapi.Call, in I) (*O, error) {
		env, err := a.authenticate(call)
		if err != nil {
			return nil, err
		}
		in.setEnv(env)
		return handle(ctx, call, in)
	}
}

// authenticate finds a call's principal and env. Some clients leave /apollo/ENV out of what they sign, or of the path too.
// Such a signature could be used again in another env, so it counts only from a principal that has no other.
func (a Adapter) authenticate(call *httpapi.Call) (env string, err error) {
	r := call.Request
	env, path := model.Canonical(r.PathValue("env")), r.URL.RequestURI()
	name, err := a.Keys().signer(r, path, time.Now())
	signsEnv := err == nil && env != ""
	if err != nil && env != "" {
		_, within, _ := strings.Cut(strings.TrimPrefix(path, httpapi.ApolloPrefix), "/")
		name, err = a.Keys().signer(r, "/"+within, time.Now())
	}
	if err != nil {
		return "", err
	}
	if call.Principal = a.Principals.ByName(name); call.Principal == nil {
		return "", model.Refuse(events.CodeUnauthenticated, "principal_expired",
			"the principal {who} has expired; ask an administrator to extend it", "who", name)
	}
	if signsEnv {
		return env, nil
	}
	if only := onlyEnv(call.Principal); only != "" && (env == "" || env == only) {
		return only, nil
	}
	return "", model.Refuse(events.CodeUnauthenticated, "bad_signature.env",
		"this client does not sign its env, so all grants of {who} must be in that env or in base, with no *; "+
			"give it a principal for each env", "who", name)
}

type service struct {
	AppName     string `json:"appName"`
	InstanceID  string `json:"instanceId"`
	HomepageURL string `json:"homepageUrl"`
}

// discover tells a client to stay with the address that it used. Clients do not sign this request.
func discover(_ context.Context, call *httpapi.Call, _ *struct{}) (*httpapi.Body[[]service], error) {
	home := call.Origin() + strings.TrimSuffix(call.Request.URL.EscapedPath(), "services/config")
	return httpapi.Reply([]service{{AppName: "APOLLO-CONFIGSERVICE", InstanceID: "sluice", HomepageURL: home}}, nil)
}
