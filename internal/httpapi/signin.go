package httpapi

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/sync/semaphore"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/auth/signin"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
)

const (
	// maxExchanges bounds the requests that callers with no token can have one process make to providers at once.
	maxExchanges  = 16
	maxSignInBody = 64 << 10
)

type signInRoutes struct {
	*API
	exchanges *semaphore.Weighted
}

// SignInRoutes registers the routes by which people get a token.
func (a *API) SignInRoutes() {
	r := signInRoutes{a, semaphore.NewWeighted(maxExchanges)}
	step := func(id, route, summary string) huma.Operation {
		op := Op(id, route, summary)
		op.MaxBodyBytes = maxSignInBody
		return op
	}
	Open(a, Op("listSignIns", "GET /sign-in", "List the providers that people can sign in with"), r.choices)
	Open(a, step("startSignIn", "POST /sign-in/start", "Begin a sign-in by the code flow with PKCE"), r.start)
	Open(a, step("finishSignIn", "POST /sign-in/finish", "Trade a provider's code for a token"), r.finish)
	Open(a, step("refreshSignIn", "POST /sign-in/refresh", "Trade a refresh token for a new token"), r.refresh)
}

func (r signInRoutes) choices(context.Context, *Call, *struct{}) (*Body[events.SignInChoices], error) {
	return Reply(events.SignInChoices{Issuers: r.Providers().ForPeople()}, nil)
}

func (r signInRoutes) start(ctx context.Context, _ *Call, in *Body[events.SignInRequest]) (*Body[*events.SignInAttempt], error) {
	attempt, err := r.Providers().Start(ctx, in.Body)
	if err != nil {
		return nil, r.explainSignIn(err)
	}
	return Reply(attempt, nil)
}

func (r signInRoutes) finish(ctx context.Context, _ *Call, in *Body[events.SignInProof]) (*Body[events.SignIn], error) {
	return r.exchange(func() (*signin.Grant, error) { return r.Providers().Finish(ctx, in.Body) })
}

func (r signInRoutes) refresh(ctx context.Context, _ *Call, in *Body[events.SignInRenewal]) (*Body[events.SignIn], error) {
	return r.exchange(func() (*signin.Grant, error) { return r.Providers().Refresh(ctx, in.Body) })
}

func (r signInRoutes) exchange(ask func() (*signin.Grant, error)) (*Body[events.SignIn], error) {
	if !r.exchanges.TryAcquire(1) {
		return nil, model.Refuse(events.CodeTooMany, "too_many_sign_ins", "too many sign-ins are in progress; try again")
	}
	defer r.exchanges.Release(1)
	grant, err := ask()
	if err != nil {
		return nil, r.explainSignIn(err)
	}
	if grant.Email != "" {
		grant.Claims.AddVerifiedEmail(grant.Email)
		if grant.Token, err = r.withEmail(grant.Token, grant.Email); err != nil {
			return nil, err
		}
	}
	caller, refusal := r.callerOf(grant.Identity)
	if refusal != nil {
		return nil, Audited(refusal, model.AuditRecord{Actor: caller.Actor()})
	}
	return Reply(events.SignIn{
		Issuer: grant.Issuer, Name: caller.Name, Token: grant.Token, Expires: grant.Expires.UTC(), RefreshToken: grant.RefreshToken,
	}, nil)
}

// callerOf refuses someone whom no principal's claims select: some issuers sign for anyone in the world.
func (a *API) callerOf(identity *signin.Identity) (*auth.Principal, *model.Refusal) {
	caller := a.Principals.ByClaims(identity.Issuer, identity.Claims)
	caller.EndBy(identity.Expires)
	switch {
	case len(caller.Actor().Principals) > 0:
		return caller, nil
	case identity.Claims.LackGroups():
		return caller, model.Refuse(events.CodeForbidden, "no_principal.overage",
			"{who} has signed in, but is in too many groups for the provider to list them; "+
				"ask an administrator to have it send only the groups that are assigned to Sluice, or to select by roles", "who", caller.Name)
	case identity.Claims.HaveUnverifiedEmail():
		return caller, model.Refuse(events.CodeForbidden, "no_principal.unverified",
			"{who} has signed in, but no principal's claims select them, and their email does not count, since the provider "+
				"does not say that it is verified; ask an administrator for access", "who", caller.Name)
	}
	return caller, model.Refuse(events.CodeForbidden, "no_principal",
		"{who} has signed in, but no principal's claims select them; ask an administrator for access", "who", caller.Name)
}

// Sluice keeps no session, so an address that is verified apart from a token travels after it, sealed for that token alone.
const emailSeparator = "~"

func (a *API) withEmail(token, email string) (string, error) {
	sealed, err := a.Keys.Seal("email of "+token, []byte(email))
	return token + emailSeparator + base64.RawURLEncoding.EncodeToString(sealed), err
}

// identify verifies a provider's token, which may have come from withEmail.
func (a *API) identify(ctx context.Context, presented string) (*signin.Identity, error) {
	token, encoded, hasEmail := strings.Cut(presented, emailSeparator)
	identity, err := a.Providers().Verify(ctx, token)
	if err != nil || !hasEmail {
		return identity, err
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(encoded) // anything else does not open
	email, err := a.Keys.Open("email of "+token, sealed)
	if err != nil || !secret.IsSealed(sealed) {
		return nil, signin.ErrNotJWT
	}
	identity.Claims.AddVerifiedEmail(string(email))
	return identity, nil
}

// explainSignIn keeps the cause of an outage for the log, as the caller is not known yet.
func (a *API) explainSignIn(err error) *model.Refusal {
	if down, ok := errors.AsType[*signin.UnreachableError](err); ok {
		a.providerWarnings.Do(func() { a.Log.Warn("sign-in is failing", "error", down) })
		return model.Refuse(events.CodeUnavailable, "provider_down", "the OpenID provider is out of reach; try again, or use a static token")
	}
	return &model.Refusal{Code: events.CodeUnauthenticated, Message: model.MessageOf(err)}
}
