package api

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/auth/signin"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
)

// provider stands in for one that people sign in with. It renews a sign-in only if offline_access was asked for.
type provider struct {
	*issuer
	// beside is what userinfo answers.
	inToken, beside claims
}

func startProvider(t *testing.T, inToken, beside claims) provider {
	p := provider{startIssuer(t), inToken, beside}
	keys, mux := p.Config.Handler, http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.Server = server
	answer := func(path string, body func(*http.Request) claims) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			assert.NoError(t, json.NewEncoder(w).Encode(body(r)))
		})
	}
	mux.Handle("/keys", keys)
	answer("/.well-known/openid-configuration", func(*http.Request) claims {
		return claims{
			"issuer": p.URL, "jwks_uri": p.URL + "/keys", "authorization_endpoint": p.URL + "/auth", "token_endpoint": p.URL + "/token",
			"userinfo_endpoint": p.URL + "/userinfo", "id_token_signing_alg_values_supported": []string{"ES256"},
			"scopes_supported": []string{"openid", "profile", "email", "offline_access"},
		}
	})
	answer("/userinfo", func(*http.Request) claims { return p.beside })
	// A code, and a refresh token, is the query with which the sign-in began.
	answer("/token", func(r *http.Request) claims {
		code := cmp.Or(r.FormValue("code"), r.FormValue("refresh_token"))
		asked, _ := url.ParseQuery(code)
		all := claims{"aud": "console", "nonce": asked.Get("nonce"), "email_verified": nil, "groups": nil}
		maps.Copy(all, p.inToken)
		tokens := claims{"access_token": "opaque", "token_type": "Bearer", "id_token": p.token("ann", all)}
		if strings.Contains(asked.Get("scope"), "offline_access") {
			tokens["refresh_token"] = code
		}
		return tokens
	})
	return p
}

func (p provider) signIn() (*rig, *events.SignIn, error) {
	r := startOn(p.t, func(s *settings.Settings) {
		s.OIDC = []auth.Issuer{{URL: p.URL, ClientID: "console"}}
		selector := auth.Selector{Issuer: p.URL, Claims: map[string]auth.Patterns{"email": {"*@example.com"}}}
		s.Principals = []auth.Principal{{Name: "staff", Claims: []auth.Selector{selector}, Admin: true}}
	})
	request := events.SignInRequest{Issuer: p.URL, RedirectURI: "http://127.0.0.1:8250/callback"}
	attempt := must(r.Admin.StartSignIn(r.ctx, request))(p.t)
	_, code, _ := strings.Cut(attempt.URL, "?")
	signIn, err := r.Admin.FinishSignIn(r.ctx, events.SignInProof{SignInRequest: request, Code: code, Nonce: attempt.Nonce, Verifier: attempt.Verifier})
	return r, signIn, err
}

func TestEachProvidersWayOfVerifyingAnAddressCountsAndItsSignInIsRenewed(t *testing.T) {
	for name, p := range map[string][2]claims{
		"Dex and Auth0": {{"email_verified": true}},
		"Entra":         {{"xms_edov": true}},
		"Okta":          {nil, {"sub": "id-ann", "email": "ann@example.com", "email_verified": true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			provider := startProvider(t, p[0], p[1])
			r, signIn, err := provider.signIn()
			require.NoError(t, err)
			renewal := string(must(json.Marshal(events.SignInRenewal{Issuer: provider.URL, RefreshToken: signIn.RefreshToken}))(t))
			_, answer := r.raw("", "POST /sign-in/refresh", renewal)
			renewed := events.SignIn{}
			require.NoError(t, json.Unmarshal([]byte(answer), &renewed))
			_, me := r.raw(renewed.Token, "GET /me", "")
			assert.Contains(t, me, `"name":"ann@example.com"`)

			if _, sealed, isApart := strings.Cut(renewed.Token, "~"); isApart {
				for _, email := range []string{sealed, base64.RawURLEncoding.EncodeToString([]byte("ann@example.com"))} {
					status, _ := r.raw(provider.token("eve", claims{"aud": "console", "email_verified": nil})+"~"+email, "GET /me", "")
					assert.Equal(t, http.StatusUnauthorized, status, "an address is good for one token, and only if it is sealed")
				}
			}
		})
	}
}

func TestARefusedSignInNamesItsCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		inToken, beside claims
		says            string
	}{
		{claims{"_claim_names": claims{"groups": "src1"}, "_claim_sources": claims{"src1": claims{"endpoint": "unused"}}}, nil, "too many groups"},
		{claims{"xms_edov": false}, claims{"sub": "id-ann", "email": "ann@example.com", "email_verified": true}, "does not say that it is verified"},
		{nil, claims{"sub": "id-eve", "email": "ann@example.com", "email_verified": true}, "does not say that it is verified"},
	} {
		_, _, err := startProvider(t, c.inToken, c.beside).signIn()
		assert.ErrorContains(t, err, c.says)
	}
}

func TestAClustersIssuerIsAskedWithAToken(t *testing.T) {
	id := startIssuer(t)
	open := id.Config.Handler.(*oidctest.Server)
	id.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer of-the-pod" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		open.ServeHTTP(w, r)
	}))
	t.Cleanup(id.Close)
	open.SetIssuer(id.URL)
	file := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(file, []byte("of-the-pod\n"), 0o600))
	r := start(t, id.trust, func(s *settings.Settings) { s.OIDC[0].TokenFile = file })
	status, body := r.raw(id.token("dee", nil), "GET /me", "")
	assert.Equal(t, http.StatusOK, status, body)
	assert.ErrorContains(t, must(signin.Load([]auth.Issuer{{URL: id.URL}}, nil))(t).Reach(t.Context()), "give the issuer a tokenFile")
}
