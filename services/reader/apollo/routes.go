package apollo

import (
	"context"
	"net/http"
	"net/url"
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

// Routes registers them, under /apollo/{env}.
func (a Adapter) Routes(api *httpapi.API) {
	const namespace = "/{appId}/{cluster}/{namespace}"
	httpapi.Open(api, op("apolloServices", "/services/config"), discover)
	httpapi.Open(api, op("apolloConfig", "/configs"+namespace), signed(a, a.config(asConfig)))
	httpapi.Open(api, op("apolloProperties", "/configfiles"+namespace), signed(a, a.config(asProperties)))
	httpapi.Open(api, op("apolloJSON", "/configfiles/json"+namespace), signed(a, a.config(asJSON)))
	httpapi.Open(api, op("apolloRaw", "/configfiles/raw"+namespace), signed(a, a.config(asRaw)))
	httpapi.Open(api, op("apolloNotifications", "/notifications/v2"), signed(a, a.notifications))
}

// op lets unknown parameters pass, because each of Apollo's clients adds some of its own.
func op(id, path string) huma.Operation {
	return httpapi.SelfLimited(huma.Operation{
		OperationID: id, Method: http.MethodGet, Path: "/apollo/{env}" + path, Hidden: true, SkipValidateParams: true,
	})
}

// signed gives a handler the principal who signed the request, or refuses it.
func signed[I, O any](
	a Adapter, handle func(context.Context, *httpapi.Call, *I) (*O, error),
) func(context.Context, *httpapi.Call, *I) (*O, error) {
	return func(ctx context.Context, call *httpapi.Call, in *I) (*O, error) {
		name, err := a.Keys().signer(call.Request, time.Now())
		if err != nil {
			return nil, err
		}
		call.Principal = a.Principals.ByName(name)
		if call.Principal == nil {
			return nil, model.Refuse(events.CodeUnauthenticated, "principal_expired",
				"the principal {who} has expired; ask an administrator to extend it", "who", name)
		}
		return handle(ctx, call, in)
	}
}

type service struct {
	AppName     string `json:"appName"`
	InstanceID  string `json:"instanceId"`
	HomepageURL string `json:"homepageUrl"`
}

// discover tells a client to stay with the address that it used. Clients do not sign this request.
func discover(_ context.Context, call *httpapi.Call, in *struct {
	Env string `path:"env"`
}) (*httpapi.Body[[]service], error) {
	home := call.Origin() + "/apollo/" + url.PathEscape(in.Env) + "/"
	return httpapi.Reply([]service{{AppName: "APOLLO-CONFIGSERVICE", InstanceID: "sluice", HomepageURL: home}}, nil)
}
