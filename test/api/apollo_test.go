package api

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

const apolloLayers = header + `application,base,shared,1
shop,pro,a,pro
shop,pro,b,pro
shop,pro,db.password,hunter2
shop,pro.east,a,east
shop,pro.east,b,east
shop,pro.blue,a,blue
redis,pro,host,public
redis,pro,port,public
shop.redis,pro,host,own
shop.redis,base,sluice.include,redis
shop.routes.yml,pro,content,a: 1
gateway,pro,theirs,unrelated
shop.gateway,pro,own,private
kafka,pro,brokers,public
`

// startApollo adds principals whose access key is their name, five times over.
func startApollo(t *testing.T) *rig {
	grant := func(app string, action auth.Action) auth.Grant {
		return auth.Grant{App: app, Env: "*", Allow: []auth.Action{action}}
	}
	r := start(t, func(s *settings.Settings) {
		for name, grants := range map[string][]auth.Grant{
			"full":   {grant("application", auth.Read), grant("shop*", auth.Reveal), grant("redis", auth.Read), grant("kafka", auth.Read)},
			"masked": {grant("application", auth.Read), grant("shop", auth.Read)},
			"alone":  {grant("shop*", auth.Reveal)},
			"oneEnv": {{App: "*", Env: "base", Allow: []auth.Action{auth.Read}}, {App: "*", Env: "pro", Allow: []auth.Action{auth.Read}}},
		} {
			path := filepath.Join(t.TempDir(), "key")
			require.NoError(t, os.WriteFile(path, []byte(strings.Repeat(name, 5)+"\n"), 0o600))
			s.Principals = append(s.Principals, auth.Principal{Name: name, ApolloSecrets: []string{"file:" + path}, Grants: grants})
		}
	})
	r.Import(apolloLayers, options{})
	return r
}

func apolloHeader(principal, path string, at time.Time) http.Header {
	return signedHeader(principal, "/apollo/PRO"+path, at)
}

func signedHeader(principal, path string, at time.Time) http.Header {
	mac := hmac.New(sha1.New, []byte(strings.Repeat(principal, 5)))
	fmt.Fprintf(mac, "%d\n%s", at.UnixMilli(), path)
	return http.Header{
		"Authorization": {"Apollo shop:" + base64.StdEncoding.EncodeToString(mac.Sum(nil))}, "Timestamp": {fmt.Sprint(at.UnixMilli())},
	}
}

func (r *rig) apolloWith(header http.Header, path string) (int, string) {
	return r.getWith(header, "/apollo/PRO"+path)
}

func (r *rig) getWith(header http.Header, path string) (int, string) {
	request := must(http.NewRequestWithContext(r.ctx, http.MethodGet, r.URL+path, nil))(r.t)
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body))(r.t))
}

func (r *rig) apollo(principal, path string) (int, string) {
	return r.apolloWith(apolloHeader(principal, path, time.Now()), path)
}

func pollPath(notifications string) string {
	return "/notifications/v2?appId=shop&cluster=blue&notifications=" + url.QueryEscape(notifications)
}

func TestApollosNamesMapToLayers(t *testing.T) {
	r := startApollo(t)
	for path, want := range map[string]string{
		"/configfiles/json/shop/default/application?ip=1&theirs=2":           `{"shared":"1","a":"pro","b":"pro","db.password":"hunter2"}`,
		"/configfiles/json/Shop/blue/application.properties?dataCenter=East": `{"shared":"1","a":"blue"}`,
		"/configfiles/json/shop/green/application?dataCenter=East":           `{"shared":"1","a":"east","b":"east"}`,
		"/configfiles/json/shop/green/application?dataCenter=West":           `{"shared":"1","a":"pro","b":"pro","db.password":"hunter2"}`,
		"/configfiles/json/shop/default/gateway":                             `{"own":"private"}`,
		"/configfiles/json/shop/default/kafka":                               `{"brokers":"public"}`,
		"/configfiles/json/shop/blue/redis":                                  `{"host":"own","port":"public"}`,
		"/configfiles/json/shop/default/routes.yml":                          `{"content":"a: 1"}`,
	} {
		_, body := r.apollo("full", path)
		require.JSONEq(t, want, body, path)
	}
	_, body := r.apollo("full", "/configfiles/shop/default/redis")
	require.Equal(t, "host=own\nport=public\n", body)
	_, body = r.apollo("full", "/configfiles/raw/shop/default/routes.yml")
	require.Equal(t, "a: 1", body)
	status, _ := r.apollo("full", "/configs/shop/default/unknown")
	require.Equal(t, 404, status)

	var config struct{ ReleaseKey string }
	_, body = r.apollo("full", "/configs/shop/blue/application")
	require.NoError(t, json.Unmarshal([]byte(body), &config))
	status, _ = r.apollo("full", "/configs/shop/blue/application?releaseKey="+config.ReleaseKey)
	require.Equal(t, 304, status)
	r.set("application", "pro", "new", "1")
	status, _ = r.apollo("full", "/configs/shop/blue/application?releaseKey="+config.ReleaseKey)
	require.Equal(t, 200, status)
}

func TestUndoingAClusterBringsTheDefaultBack(t *testing.T) {
	r := startApollo(t)
	const green = "/configfiles/json/shop/green/redis"
	imp := r.Import(header+"redis,pro.green,host,green\nredis,pro.green,timeout,5\n", options{})
	_, body := r.apollo("full", green)
	require.JSONEq(t, `{"host":"own","timeout":"5"}`, body)
	r.settle(r.Admin.Rollback(r.ctx, imp.ID, client.FollowUp{}))
	_, body = r.apollo("full", green)
	require.JSONEq(t, `{"host":"own","port":"public"}`, body)
}

func TestApollosClientsHearOfAnIncludeThatLowersTheSum(t *testing.T) {
	r := startApollo(t)
	idAfter := func(have int64) int64 {
		_, body := r.apollo("full", pollPath(fmt.Sprintf(`[{"namespaceName":"application","notificationId":%d}]`, have)))
		var news []struct{ NotificationID int64 }
		require.NoError(t, json.Unmarshal([]byte(body), &news), body)
		return news[0].NotificationID
	}
	first := idAfter(-1)
	r.set("shop", "base", "sluice.include", "")
	second := idAfter(first)
	require.Greater(t, second, first)
	must(r.Admin.Delete(r.ctx, "shop", "base", "sluice.include", client.AnyVersion))(t)
	require.NotContains(t, []int64{first, second}, idAfter(second))
}

func TestApolloGivesNothingWithoutASignatureAndEveryGrant(t *testing.T) {
	r := startApollo(t)
	const own = "/shop/default/application"
	for _, path := range []string{
		"/configs" + own, "/configfiles" + own, "/configfiles/json" + own, "/configfiles/raw" + own, pollPath(`[{"namespaceName":"application"}]`),
	} {
		for _, header := range []http.Header{
			{}, {"Authorization": {"Bearer writer"}}, apolloHeader("wrong", path, time.Now()), apolloHeader("full", path+"x", time.Now()),
			apolloHeader("full", path, time.Now().Add(-2*time.Minute)), apolloHeader("full", path, time.Now().Add(2*time.Minute)),
		} {
			status, body := r.apolloWith(header, path)
			require.Equal(t, 401, status, "%s: %s", path, body)
		}
	}
	for want, request := range map[string][2]string{
		"masked has no reveal grant on shop/pro":      {"masked", "/configs" + own},
		"alone has no read grant on application/base": {"alone", "/configs" + own},
		"alone has no read grant on redis/pro":        {"alone", "/configs/shop/default/redis"},
		"masked has no read grant on shop.redis/pro":  {"masked", pollPath(`[{"namespaceName":"redis"}]`)},
	} {
		status, body := r.apollo(request[0], request[1])
		require.Equal(t, 403, status, body)
		require.Contains(t, body, want)
	}
	r.apollo("full", "/configs"+own)
	for action, want := range map[string]int{"refusal": 4, "reveal": 1} {
		require.Len(t, must(r.Admin.Audit(r.ctx, client.AuditQuery{Action: action}))(t).Items, want, action)
	}
}

func TestApollosNotificationIDsGrowWhicheverLayerChanges(t *testing.T) {
	r := startApollo(t)
	have := int64(-1)
	for _, layer := range [][2]string{{"shop", "pro"}, {"application", "base"}, {"shop", "pro.blue"}, {"shop", "base"}, {"application", "pro"}} {
		r.set(layer[0], layer[1], "changed", "1")
		// A namespace that does not exist, or that may not be read, does not spoil the poll.
		const others = `{"namespaceName":"unknown","notificationId":-1},{"namespaceName":"redis","notificationId":-1}`
		_, body := r.apollo("masked", pollPath(fmt.Sprintf(`[%s,{"namespaceName":"application","notificationId":%d}]`, others, have)))
		var news []struct {
			NamespaceName  string
			NotificationID int64
		}
		require.NoError(t, json.Unmarshal([]byte(body), &news), body)
		require.Len(t, news, 1)
		require.Equal(t, "application", news[0].NamespaceName)
		require.Greater(t, news[0].NotificationID, have)
		have = news[0].NotificationID
	}
	status, _ := r.apollo("full", pollPath("nonsense"))
	require.Equal(t, 400, status)
}

func TestAClientThatDoesNotSignItsEnvIsServedOnlyWhereItHasNoOther(t *testing.T) {
	r := startApollo(t)
	const path = "/configfiles/json/shop/default/kafka?ip=1"
	for _, c := range []struct {
		principal, prefix string
		status            int
	}{{"oneEnv", "/apollo/PRO", 200}, {"oneEnv", "", 200}, {"oneEnv", "/apollo/dev", 401}, {"full", "/apollo/PRO", 401}, {"full", "", 401}} {
		status, body := r.getWith(signedHeader(c.principal, path, time.Now()), c.prefix+path)
		require.Equal(t, c.status, status, "%v: %s", c, body)
		require.Contains(t, body, map[int]string{200: "public", 401: "does not sign its env"}[status])
	}
	require.Contains(t, r.get("/services/config"), `"homepageUrl":"`+r.URL+`/"`)
}

func TestAnEmptyNamespaceOfApollosIsServed(t *testing.T) {
	r := startApollo(t)
	imp := r.importFile(r.Admin, "shop+default+empty.properties", "[]", options{Format: "apollo", Env: "pro"})
	require.Equal(t, events.Success, imp.Status, "%v", imp.Errors)
	status, body := r.apollo("full", "/configs/shop/default/empty")
	require.Equal(t, 200, status, body)
	require.Contains(t, body, `"configurations":{}`)
}

// A restore can take away a layer, and with it a part of the id that a client has.
func TestApollosClientsHearOfAnIDThatHasFallen(t *testing.T) {
	r := startApollo(t)
	_, body := r.apollo("full", pollPath(`[{"namespaceName":"application","notificationId":2000000001}]`))
	require.Contains(t, body, `"notificationId":3`)
}
