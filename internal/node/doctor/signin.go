package doctor

import (
	"context"

	"github.com/sluice/sluice/internal/auth/signin"
)

// SignIn checks that each OpenID provider describes itself and gives its keys.
func SignIn(ctx context.Context, providers signin.Providers) Finding {
	if err := providers.Reach(ctx); err != nil {
		return Finding{Check: "sign-in", Level: Problem, Message: err.Error(),
			Advice: "Check the issuer's URL and caFile in the oidc setting. Static tokens work meanwhile."}
	}
	return Finding{Check: "sign-in", Level: OK, Message: "every OpenID provider gives its keys"}
}
