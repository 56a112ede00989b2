package client

import (
	"context"
	"net/http"

	"github.com/sluice/sluice/pkg/events"
)

// WithTokens returns a client that asks for its token before each request, for a token that is renewed,
// such as a Kubernetes service account's. next must be safe for concurrent use.
func (c *Client) WithTokens(next func(context.Context) (string, error)) *Client {
	copied := *c
	copied.tokens = &tokenSource{next}
	return &copied
}

// tokenSource is a struct so that a Client stays comparable.
type tokenSource struct {
	next func(context.Context) (string, error)
}

func (c *Client) currentToken(ctx context.Context) (string, error) {
	if c.tokens == nil {
		return c.token, nil
	}
	return c.tokens.next(ctx)
}

// SignInChoices lists the providers that people can sign in with. Like the other sign-in calls, it needs no token.
func (c *Client) SignInChoices(ctx context.Context) (*events.SignInChoices, error) {
	return get[events.SignInChoices](ctx, c, "/sign-in", nil)
}

// StartSignIn returns the address at which a person signs in.
func (c *Client) StartSignIn(ctx context.Context, r events.SignInRequest) (*events.SignInAttempt, error) {
	return call[events.SignInAttempt](ctx, c, request{method: http.MethodPost, path: "/sign-in/start", body: r})
}

// FinishSignIn trades a provider's code for a token.
func (c *Client) FinishSignIn(ctx context.Context, proof events.SignInProof) (*events.SignIn, error) {
	return call[events.SignIn](ctx, c, request{method: http.MethodPost, path: "/sign-in/finish", body: proof})
}

// RefreshSignIn trades a refresh token for a new token. The provider may accept each refresh token only once.
func (c *Client) RefreshSignIn(ctx context.Context, renewal events.SignInRenewal) (*events.SignIn, error) {
	return call[events.SignIn](ctx, c, request{method: http.MethodPost, path: "/sign-in/refresh", body: renewal})
}
