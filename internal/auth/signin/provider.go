package signin

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/sluice/sluice/internal/auth"
)

// keysLast is how long a key that the provider has withdrawn may still be trusted.
const keysLast = 10 * time.Minute

// UnreachableError means that a provider did not answer as one should.
type UnreachableError struct {
	Issuer string
	Err    error
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("the OpenID provider %s cannot be used: %s", e.Issuer, e.Err)
}

func (e *UnreachableError) Unwrap() error { return e.Err }

// provider is one entry of the oidc setting.
type provider struct {
	auth.Issuer
	secret, authorities string
	client              *http.Client
	documents           *documents
	found               atomic.Pointer[discovery]
}

// discovery is what a provider said of itself at one time.
type discovery struct {
	at       time.Time
	endpoint oauth2.Endpoint
	scopes   []string
	userInfo string
	verifier *oidc.IDTokenVerifier
}

func newProvider(issuer auth.Issuer) (*provider, error) {
	p := &provider{Issuer: issuer}
	var err error
	if issuer.ClientSecret != "" {
		if p.secret, err = auth.ReadSecret(issuer.ClientSecret); err != nil {
			return nil, fmt.Errorf("clientSecret %w", err)
		}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableKeepAlives = true // requests are rare, and nothing then needs closing
	if issuer.CAFile != "" {
		content, err := os.ReadFile(issuer.CAFile)
		if err != nil {
			return nil, fmt.Errorf("caFile cannot be read: %w", err)
		}
		p.authorities = string(content)
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(content) {
			return nil, errors.New("caFile must hold PEM certificates")
		}
	}
	// A redirect could lead from https to http.
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	p.client = &http.Client{Transport: transport, CheckRedirect: noRedirects, Timeout: 2 * askTime}
	p.documents = &documents{client: p.client, tokenFile: issuer.TokenFile, byURL: map[string]*document{}}
	return p, nil
}

func (p *provider) discover(ctx context.Context) (*discovery, error) {
	known := p.found.Load()
	if known != nil && time.Since(known.at) < keysLast {
		return known, nil
	}
	found, err := p.ask(ctx)
	if err != nil {
		return nil, &UnreachableError{p.URL, err}
	}
	p.found.Store(found)
	return found, nil
}

func (p *provider) ask(ctx context.Context) (*discovery, error) {
	described, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Transport: p.documents}), p.URL)
	if err != nil {
		return nil, err
	}
	var more struct {
		Keys   string   `json:"jwks_uri"`
		Scopes []string `json:"scopes_supported"`
	}
	if err := described.Claims(&more); err != nil {
		return nil, err
	}
	needed := []string{more.Keys}
	if p.ClientID != "" {
		needed = append(needed, described.Endpoint().AuthURL, described.Endpoint().TokenURL)
	}
	for _, address := range needed {
		if u, err := url.Parse(address); err != nil || !auth.Confidential(u) {
			return nil, fmt.Errorf("it gives the address %.200q, which is not https", address)
		}
	}
	// The verifier would not tell missing keys from a bad signature.
	if _, err := p.documents.get(ctx, more.Keys); err != nil {
		return nil, err
	}
	// There may be two audiences, so verify checks that itself.
	verifier := described.Verifier(&oidc.Config{SkipClientIDCheck: true})
	return &discovery{
		at: time.Now(), endpoint: described.Endpoint(), scopes: more.Scopes, userInfo: described.UserInfoEndpoint(), verifier: verifier,
	}, nil
}
