package signin

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
)

// Refusal says why a token or a step of a sign-in was refused. It holds no part of a token.
type Refusal struct{ model.Message }

func refuse(code, text string, params ...any) error { return Refusal{model.Say(code, text, params...)} }

// ErrNotJWT means that a token is of some other kind.
var ErrNotJWT = errors.New("the token is not a JWT")

// Identity is what a verified token says.
type Identity struct {
	Issuer  string
	Claims  auth.Claims
	Expires time.Time
	nonce   string
}

// Verify checks a token's issuer, signature, audience and time. Its error is ErrNotJWT, a Refusal or an *UnreachableError.
func (providers Providers) Verify(ctx context.Context, token string) (*Identity, error) {
	claims, err := unverifiedClaims(token)
	if err != nil || len(providers) == 0 {
		return nil, ErrNotJWT
	}
	issuer, _ := claims["iss"].(string)
	p := providers.find(issuer)
	if p == nil {
		return nil, refuse("bad_token.issuer",
			"the token's issuer is not one that this server trusts; its iss must be an issuer of the oidc setting")
	}
	found, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	verified, err := found.verifier.Verify(ctx, token)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return nil, refuse("bad_token.expired",
			"the token has expired; sign in again (for commands, run `sluice login`), or give the workload a fresh one")
	}
	switch {
	case err != nil:
		return nil, refuse("bad_token.signature",
			"the token is not signed with a key of its issuer, or is not valid yet; get a new one, and check the clocks")
	case !p.isAudience(verified.Audience, claims["azp"]):
		return nil, refuse("bad_token.audience",
			"the token is for another audience; its aud must be the issuer's clientId or audience in the oidc setting")
	case isJobs(claims) && (p.Audience == "" || !slices.Contains(verified.Audience, p.Audience)):
		return nil, refuse("bad_token.job",
			"the token is a job's or a pod's, so its aud must be the issuer's audience in the oidc setting; the clientId is for people")
	case verified.Subject == "":
		return nil, refuse("bad_token.subject", "the token has no sub, so it names nobody; use an ID token")
	}
	return &Identity{Issuer: issuer, Claims: auth.FlattenClaims(claims), Expires: verified.Expiry, nonce: verified.Nonce}, nil
}

// jobClaims are only in the tokens of GitLab's jobs, GitHub's jobs and Kubernetes's pods, which can ask for any aud.
var jobClaims = []string{"job_id", "pipeline_id", "user_email", "user_login", "run_id", "workflow", "kubernetes.io"}

func isJobs(claims map[string]any) bool {
	return slices.ContainsFunc(jobClaims, func(name string) bool { return claims[name] != nil })
}

// isAudience does not take a person's token that was given to another client, even if it lists Sluice's too.
func (p *provider) isAudience(audiences []string, givenTo any) bool {
	if p.Audience != "" && slices.Contains(audiences, p.Audience) {
		return true
	}
	return p.ClientID != "" && slices.Contains(audiences, p.ClientID) && (givenTo == nil || givenTo == p.ClientID)
}

func unverifiedClaims(token string) (claims map[string]any, err error) {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 3 {
		return nil, ErrNotJWT
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	err = decoder.Decode(&claims)
	return claims, err
}
