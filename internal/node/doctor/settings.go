package doctor

import (
	"context"

	"github.com/sluice/sluice/internal/auth/signin"
	"github.com/sluice/sluice/internal/callback"
)

// callbacks warns of a weak signing key. Otherwise it adds no finding.
func (in Installation) callbacks(ctx context.Context) []Finding {
	return check(ctx, "callbacks", func(_ context.Context, n *notes) {
		if fault := in.Settings.Callbacks.WeakKey(); fault != "" {
			n.add(Warning, callback.KeyAdvice, "%s", fault)
		}
	})
}

// SignIn checks that each OpenID provider describes itself and gives its keys.
func SignIn(ctx context.Context, providers signin.Providers) Finding {
	if err := providers.Reach(ctx); err != nil {
		return Finding{Check: "sign-in", Level: Problem, Message: err.Error(),
			Advice: "Check the issuer's URL and caFile in the oidc setting. Static tokens work meanwhile."}
	}
	return Finding{Check: "sign-in", Level: OK, Message: "every OpenID provider gives its keys"}
}
