package api

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

type claims = map[string]any

// issuer signs any claims that a test asks for. The browser's tests sign in with a real provider.
type issuer struct {
	*httptest.Server
	t   *testing.T
	key *ecdsa.PrivateKey
}

func startIssuer(t *testing.T) *issuer {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	documents := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "1", Algorithm: oidc.ES256}}, Algorithms: []string{oidc.ES256},
	}
	server := httptest.NewServer(documents)
	t.Cleanup(server.Close)
	documents.SetIssuer(server.URL)
	return &issuer{server, t, key}
}

// trust gives the issuer's groups dev, leads and sre their grants.
func (i *issuer) trust(s *settings.Settings) {
	s.OIDC = append(s.OIDC, auth.Issuer{URL: i.URL, ClientID: "console", Audience: "sluice"})
	group := func(name string) []auth.Selector {
		return []auth.Selector{{Issuer: i.URL, Claims: map[string]auth.Patterns{"groups": {name}}}}
	}
	everywhere := func(action auth.Action) []auth.Grant {
		return []auth.Grant{{App: "*", Env: "*", Allow: []auth.Action{action}}}
	}
	s.Principals = append(s.Principals,
		auth.Principal{Name: "developers", Claims: group("dev"), Grants: everywhere(auth.Write)},
		auth.Principal{Name: "leads", Claims: group("leads"), Grants: everywhere(auth.Approve)},
		auth.Principal{Name: "sre", Claims: group("sre"), Admin: true})
}

// token returns a good token of someone in the group dev, but for what changes say.
func (i *issuer) token(user string, changes claims) string {
	all := claims{
		"iss": i.URL, "aud": "sluice", "sub": "id-" + user, "exp": time.Now().Add(time.Hour).Unix(),
		"email": user + "@example.com", "email_verified": true, "groups": []string{"dev"},
	}
	maps.Copy(all, changes)
	return oidctest.SignIDToken(i.key, "1", oidc.ES256, string(must(json.Marshal(all))(i.t)))
}

func TestOnlyAGoodJWTIsTaken(t *testing.T) {
	id, other := startIssuer(t), startIssuer(t)
	r := start(t, id.trust)
	status, body := r.raw(id.token("dee", nil), "GET /me", "")
	require.Equal(t, http.StatusOK, status, body)

	payload := strings.Split(id.token("dee", nil), ".")[1]
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + payload + "."
	for name, c := range map[string]struct{ token, says string }{
		"expired":         {id.token("dee", claims{"exp": time.Now().Add(-time.Minute).Unix()}), "has expired"},
		"with no expiry":  {id.token("dee", claims{"exp": nil}), "the token"},
		"not valid yet":   {id.token("dee", claims{"nbf": time.Now().Add(time.Hour).Unix()}), "not valid yet"},
		"unsigned":        {unsigned, "not signed"},
		"another key":     {other.token("dee", claims{"iss": id.URL}), "not signed"},
		"another issuer":  {other.token("dee", nil), "issuer is not one that this server trusts"},
		"another aud":     {id.token("dee", claims{"aud": "wiki"}), "another audience"},
		"another client":  {id.token("dee", claims{"aud": []string{"wiki", "console"}, "azp": "wiki"}), "another audience"},
		"with no subject": {id.token("dee", claims{"sub": ""}), "names nobody"},
	} {
		status, body := r.raw(c.token, "GET /me", "")
		assert.Equal(t, http.StatusUnauthorized, status, name)
		assert.Contains(t, body, c.says, name)
	}
	status, body = r.raw(id.token("dee", claims{"groups": "sales"}), "GET /template", "")
	require.Equal(t, http.StatusForbidden, status)
	require.Contains(t, body, "dee@example.com has signed in, but no principal")
}

func TestRecordsNameThePersonAndNotTheGroup(t *testing.T) {
	id := startIssuer(t)
	r := start(t, protected, id.trust, func(s *settings.Settings) {
		s.Principals = append(s.Principals, auth.Principal{
			Name: "dee-laptop", Person: "dee@example.com", Tokens: []string{auth.Hash("dee-laptop")}, Admin: true,
		})
	})
	both := claims{"groups": []string{"dev", "leads"}}
	imp := r.propose(id.token("dee", both), "shop,prod,a,1\n", options{})
	renamed := id.token("dee", claims{"groups": "leads", "email": "married@example.com"})
	for _, same := range []string{id.token("dee", both), renamed, "dee-laptop"} {
		requireCode(t, events.CodeForbidden)(r.As(same).Approve(r.ctx, imp.ID, events.Consent{}))
	}
	imp = r.approve(id.token("eve", both), imp)
	require.Equal(t, events.Success, imp.Status, imp.ErrorMessage)
	require.Equal(t, []string{"eve@example.com"}, imp.Approvers)
	require.Equal(t, "dee@example.com", must(r.Admin.History(r.ctx, "shop", "prod", "a", false, client.Paging{}))(t).Items[0].Operator)
	require.Equal(t, "eve@example.com", must(r.Admin.Audit(r.ctx, client.AuditQuery{Action: "approve"}))(t).Items[0].Principal)
}

func TestAnExportOfSomeoneWhoSignedInIsTheirsAndAnAdmins(t *testing.T) {
	id := startIssuer(t)
	r := start(t, id.trust)
	r.set("shop", "prod", "a", "1")
	dee := r.As(id.token("dee", nil))
	task := must(dee.StartExport(r.ctx, events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: "csv"}))(t)
	requireCode(t, events.CodeNotFound)(r.As(id.token("eve", nil)).Task(r.ctx, task.TaskID, 0))
	for name, caller := range map[string]*client.Client{"dee": dee, "sam": r.As(id.token("sam", claims{"groups": "sre"}))} {
		file := must(caller.Download(r.ctx, must(caller.AwaitTask(r.ctx, task.TaskID, nil))(t), io.Discard))(t)
		require.Equal(t, 1, file.Rows)
		require.Equal(t, name+"@example.com", must(r.Admin.Audit(r.ctx, client.AuditQuery{Action: "download"}))(t).Items[0].Principal)
	}
}

func TestStaticTokensAndKnownKeysOutlastTheProvider(t *testing.T) {
	known, unknown := startIssuer(t), startIssuer(t)
	unknown.Close()
	r := start(t, known.trust, func(s *settings.Settings) { s.OIDC = append(s.OIDC, auth.Issuer{URL: unknown.URL, Audience: "sluice"}) })
	status := func(token string) int {
		status, _ := r.raw(token, "GET /me", "")
		return status
	}
	require.Equal(t, http.StatusOK, status(known.token("dee", nil)))
	known.Close()
	require.Equal(t, http.StatusOK, status(known.token("eve", nil)))
	require.Equal(t, http.StatusServiceUnavailable, status(unknown.token("dee", nil)))
	require.Equal(t, http.StatusOK, status("writer"))
}

func TestAWaitingReadEndsWhenItsTokenExpires(t *testing.T) {
	id := startIssuer(t)
	r := start(t, id.trust)
	r.set("shop", "prod", "a", "1")
	shortLived := id.token("dee", claims{"exp": time.Now().Add(2 * time.Second).Unix()})
	status, body := r.raw(shortLived, "GET /configs/shop/prod?after=1&wait=1m", "")
	require.Equal(t, http.StatusUnauthorized, status, body)
}

func TestAnExpiredPrincipalIsNobody(t *testing.T) {
	r := start(t, func(s *settings.Settings) {
		for name, left := range map[string]time.Duration{"gone": -time.Second, "here": time.Hour} {
			s.Principals = append(s.Principals, auth.Principal{Name: name, Tokens: []string{auth.Hash(name)}, Expires: time.Now().Add(left)})
		}
	})
	for token, want := range map[string]int{"gone": http.StatusUnauthorized, "here": http.StatusOK} {
		status, _ := r.raw(token, "GET /me", "")
		require.Equal(t, want, status, token)
	}
}

func TestAJobCannotApproveForThePersonWhoStartedIt(t *testing.T) {
	id := startIssuer(t)
	r := start(t, protected, id.trust)
	imp := r.propose(id.token("dee", nil), "shop,prod,a,1\n", options{})
	job := claims{"sub": "project_path:shop:ref:main", "email": nil, "groups": "leads", "user_email": "dee@example.com", "user_login": "dee"}
	requireCode(t, events.CodeForbidden)(r.As(id.token("", job)).Approve(r.ctx, imp.ID, events.Consent{}))
	job["aud"], job["user_email"] = "console", "eve@example.com"
	_, err := r.As(id.token("", job)).Approve(r.ctx, imp.ID, events.Consent{})
	require.ErrorContains(t, err, "the clientId is for people")
}
