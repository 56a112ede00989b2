package signin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Grant is the result of a sign-in.
type Grant struct {
	*Identity
	Token, RefreshToken string
	// Email is set if the provider has verified the person's address, and says so only beside the token.
	Email string
}

// Start begins a sign-in. The provider checks the redirect URI against those that it has for the client.
func (providers Providers) Start(ctx context.Context, request events.SignInRequest) (*events.SignInAttempt, error) {
	_, config, err := providers.client(ctx, request.Issuer)
	if err != nil {
		return nil, err
	}
	config.RedirectURL = request.RedirectURI
	attempt := &events.SignInAttempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	attempt.URL = config.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier))
	return attempt, nil
}

// Finish trades the code that the provider gave for a token.
func (providers Providers) Finish(ctx context.Context, proof events.SignInProof) (*Grant, error) {
	p, config, err := providers.client(ctx, proof.Issuer)
	if err != nil {
		return nil, err
	}
	config.RedirectURL = proof.RedirectURI
	answer, err := config.Exchange(oidc.ClientContext(ctx, p.client), proof.Code, oauth2.VerifierOption(proof.Verifier))
	if err != nil {
		return nil, p.explain(err)
	}
	grant, err := p.grant(ctx, answer)
	if err == nil && grant.nonce != proof.Nonce {
		return nil, refuse("sign_in_refused.other", "the provider's answer belongs to another sign-in; sign in again")
	}
	return grant, err
}

// Refresh trades a refresh token for a new token, with the claims that the person has now.
func (providers Providers) Refresh(ctx context.Context, renewal events.SignInRenewal) (*Grant, error) {
	p, config, err := providers.client(ctx, renewal.Issuer)
	if err != nil {
		return nil, err
	}
	answer, err := config.TokenSource(oidc.ClientContext(ctx, p.client), &oauth2.Token{RefreshToken: renewal.RefreshToken}).Token()
	if err != nil {
		return nil, p.explain(err)
	}
	return p.grant(ctx, answer)
}

func (providers Providers) client(ctx context.Context, issuer string) (*provider, *oauth2.Config, error) {
	p := providers.find(issuer)
	if p == nil || p.ClientID == "" {
		return nil, nil, refuse("sign_in_refused.no_client",
			"people cannot sign in with this issuer; it needs an entry with a clientId in the oidc setting")
	}
	found, err := p.discover(ctx)
	if err != nil {
		return nil, nil, err
	}
	config := &oauth2.Config{ClientID: p.ClientID, ClientSecret: p.secret, Endpoint: found.endpoint, Scopes: p.scopes(found.scopes)}
	if p.secret == "" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return p, config, nil
}

// scopes asks for groups and for renewals only where the provider offers those scopes, as others refuse them.
func (p *provider) scopes(offered []string) []string {
	scopes := slices.Clone(p.Scopes)
	if len(scopes) == 0 {
		scopes = []string{"profile", "email"}
		if slices.Contains(offered, "groups") {
			scopes = append(scopes, "groups")
		}
		// Keycloak renews without it. With it, a sign-in would outlive the person's session there.
		if isKeycloak := strings.Contains(p.URL, "/realms/"); !isKeycloak && slices.Contains(offered, oidc.ScopeOfflineAccess) {
			scopes = append(scopes, oidc.ScopeOfflineAccess)
		}
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = append([]string{oidc.ScopeOpenID}, scopes...)
	}
	return scopes
}

func (p *provider) grant(ctx context.Context, answer *oauth2.Token) (*Grant, error) {
	token, _ := answer.Extra("id_token").(string)
	identity, err := Providers{p}.Verify(ctx, token)
	if errors.Is(err, ErrNotJWT) {
		return nil, refuse("sign_in_refused.no_token", "the provider gave no ID token; sign in again")
	} else if err != nil {
		return nil, err
	}
	return &Grant{Identity: identity, Token: token, RefreshToken: answer.RefreshToken, Email: p.emailBeside(ctx, identity, answer)}, nil
}

// emailBeside asks userinfo about an address of which the ID token does not say whether it is verified, as Okta's does not.
// Without an answer the address stays unverified.
func (p *provider) emailBeside(ctx context.Context, identity *Identity, answer *oauth2.Token) string {
	address := p.found.Load().userInfo
	if u, err := url.Parse(address); err != nil || !auth.Confidential(u) || identity.Claims.JudgeEmail() {
		return ""
	}
	ctx = oidc.ClientContext(ctx, p.client)
	info, err := (&oidc.ProviderConfig{UserInfoURL: address}).NewProvider(ctx).UserInfo(ctx, oauth2.StaticTokenSource(answer))
	if err != nil || !info.EmailVerified || !slices.Equal(identity.Claims["sub"], []string{info.Subject}) {
		return ""
	}
	return info.Email
}

// explain leaves out the provider's description, which may quote a code or a token.
func (p *provider) explain(err error) error {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return &UnreachableError{p.URL, err}
	case refused.Response.StatusCode >= http.StatusInternalServerError || refused.ErrorCode == "":
		return &UnreachableError{p.URL, fmt.Errorf("it answered %s", refused.Response.Status)}
	case refused.ErrorCode == "invalid_grant":
		return refuse("sign_in_refused.expired", "the sign-in has expired or been used; sign in again")
	default:
		return refuse("sign_in_refused.client", "the provider refused Sluice with {error}; check the issuer's clientId and clientSecret",
			"error", model.Quote(refused.ErrorCode, 40))
	}
}
