package api

import (
	"archive/zip"
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nacostest"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

type nacosRig struct {
	*rig
	address string
}

func startNacos(t *testing.T, more ...nodetest.Option) nacosRig {
	address := fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	return nacosRig{start(t, append(more, func(s *settings.Settings) { s.Nacos.Listen = address })...), address}
}

func (r nacosRig) dial(token string) *nacostest.Conn {
	return nacostest.Dial(r.t, r.address, nacostest.Login(r.t, r.URL, token))
}

func (r nacosRig) importExport(env string, files map[string]string) {
	var content bytes.Buffer
	z := zip.NewWriter(&content)
	for name, text := range files {
		must(io.WriteString(must(z.Create(name))(r.t), text))(r.t)
	}
	require.NoError(r.t, z.Close())
	imp := r.importFile(r.Admin, "nacos_config_export_1.zip", content.String(), options{Env: env})
	require.Equal(r.t, events.Success, imp.Status, "%v", imp.Errors)
}

var shopYAML = nacostest.Config{Tenant: "prod", Group: "DEFAULT_GROUP", DataID: "shop.yaml"}

func TestEveryDataIDOfAnExportComesBackUnderItsOwnNames(t *testing.T) {
	r := startNacos(t)
	paths := []string{
		"DEFAULT_GROUP/application.yml", "DEFAULT_GROUP/shop.yaml", "PAY/shop.yaml", "G/shop-dev.yaml", "G/order.yml", "G/order-service.yml",
		"G/Mail-blue-green.yml", "G/a-b-c-d-e-f.yml", "G/a.yml", "G/typed", "G/db.properties", "A/rules.json", "B/rules.json", "G/flow-dev",
	}
	exports := map[string]map[string]string{}
	for _, tenant := range []string{"", "test", "5F3A-11"} {
		files := map[string]string{}
		for _, file := range paths {
			files[file] = fmt.Sprintf("# About z\nz: on\nfrom:\n  - %q\n", tenant+file)
		}
		files["G/db.properties"] = "# About z\nz=on\nfrom=" + tenant + "\n"
		files["A/rules.json"], files["B/rules.json"] = "[\"a"+tenant+"\"]\r\n", "\uFEFF[ ]"
		exports[tenant] = maps.Clone(files)
		files[".metadata.yml"] = "metadata:\n- {dataId: typed, group: G, type: yaml}"
		r.importExport(tenant, files)
	}
	conn, ticket := r.dial(nodetest.AdminToken), nacostest.Login(t, r.URL, nodetest.AdminToken)
	for tenant, files := range exports {
		for file, want := range files {
			group, id, _ := strings.Cut(file, "/")
			assert.Equal(t, want, must(conn.Get(nacostest.Config{Tenant: tenant, Group: group, DataID: id}))(t).Content, "%s %s", tenant, file)
			query := url.Values{"tenant": {tenant}, "group": {group}, "dataId": {id}, "accessToken": {ticket}}
			assert.Equal(t, want, r.get("/nacos/v1/cs/configs?"+query.Encode()), "%s %s", tenant, file)
		}
	}
	assert.Equal(t, 300, must(conn.Get(nacostest.Config{Tenant: "test", DataID: "shop"}))(t).ErrorCode, "its syntax is not known")
}

func TestNacosRefusesWithoutSayingNotFound(t *testing.T) {
	r := startNacos(t)
	r.set("shop", "prod", "db.password", "hunter2")
	for token, want := range map[string]string{"wrong": "as its password", "stranger": "no read grant", "reader": "no reveal grant"} {
		conn := r.dial(token)
		answer := must(conn.Get(shopYAML))(t)
		assert.Equal(t, 403, answer.ErrorCode, token)
		assert.Contains(t, answer.Message, want)
		assert.Empty(t, must(conn.Listen(shopYAML))(t).ChangedConfigs, "%s can test no hash", token)
		status, _ := r.getWith(nil, "/nacos/v1/cs/configs?tenant=prod&dataId=shop.yaml&accessToken="+nacostest.Login(t, r.URL, token))
		assert.Equal(t, 403, status, token)
	}
	admin := r.dial(nodetest.AdminToken)
	assert.Contains(t, must(admin.Get(shopYAML))(t).Content, "hunter2")
	assert.Contains(t, must(admin.Ask("ConfigPublishRequest", shopYAML))(t).Message, "takes no changes")
	assert.Contains(t, must(admin.Ask("InstanceRequest", nil))(t).Message, "keep service discovery on Nacos")
	assert.Contains(t, r.get("/nacos/v1/ns/instance/list"), "keep service discovery on Nacos")
	assert.Equal(t, 413, must(admin.Listen(manyDataIDs(1001)...))(t).ErrorCode)

	status, _ := r.raw(nacostest.Login(t, r.URL, nodetest.AdminToken), "GET /me", "")
	assert.Equal(t, 401, status, "what a login gives is for Nacos's protocol alone")
	assert.Len(t, must(r.Admin.Audit(r.ctx, client.AuditQuery{Action: "reveal"}))(t).Items, 1)
	assert.NotEmpty(t, must(r.Admin.Audit(r.ctx, client.AuditQuery{Action: "refusal"}))(t).Items)
}

func manyDataIDs(n int) (configs []nacostest.Config) {
	for i := range n {
		configs = append(configs, nacostest.Config{DataID: fmt.Sprint("id", i)})
	}
	return configs
}

func TestANacosListenerIsToldOnlyOfWhatItWouldGet(t *testing.T) {
	r := startNacos(t)
	r.set("shop", "prod", "a", "1")
	conn, shop, rules := r.dial(nodetest.AdminToken), shopYAML, nacostest.Config{Tenant: "prod", DataID: "rules.json"}
	assert.Len(t, must(conn.Listen(shop, rules))(t).ChangedConfigs, 1)
	shop.MD5 = must(conn.Get(shop))(t).MD5
	assert.Empty(t, must(conn.Listen(shop, rules))(t).ChangedConfigs)

	r.set("shop", "base", "a", "2")
	must(r.Admin.Set(r.ctx, "shop", "prod", "a", events.Edit{Value: "1", HotReload: new(true)}, client.AnyVersion))(t)
	r.importFile(r.Admin, "rules.json", "[]", options{App: "rules.json", Env: "prod"})
	assert.Equal(t, rules, must(conn.Told())(t))
	wait.Until(t, "it is listed as current", func() bool {
		listed := must(r.Admin.Instances(r.ctx, "shop", "prod", client.InstanceQuery{}))(t)
		return listed.Current == 1 && listed.Items[0].Client == "nacos"
	})
	must(r.Admin.Delete(r.ctx, "shop", "prod", "a", client.AnyVersion))(t)
	assert.Equal(t, shopYAML, must(conn.Told())(t))
	assert.Len(t, must(conn.Listen(shop))(t).ChangedConfigs, 1, "a client that has not fetched it is told again")
	assert.Equal(t, 300, must(conn.Get(shop))(t).ErrorCode)
}

func TestNacosListenersCountAsWatchers(t *testing.T) {
	r := startNacos(t, func(s *settings.Settings) { s.Limits.Watchers = 4 })
	var last nacostest.Answer
	for range 4 {
		last = must(r.dial(nodetest.AdminToken).Listen(shopYAML))(t)
	}
	assert.Contains(t, last.Message, "limits.watchers")
}

func TestWhatWouldTakeAProtectedDataIDsPlaceIsProtected(t *testing.T) {
	r := startNacos(t, func(s *settings.Settings) {
		s.Protect = policy.Protection{{App: "shop", Env: "prod", Approvals: new(1)}}
	})
	for name, want := range map[string]events.Status{
		"shop-prod,base": events.Proposed, "shop-prod,prod": events.Proposed, "shop.pay,prod": events.Proposed,
		"shop-admin,base": events.Success, "shop-admin,prod": events.Success,
	} {
		assert.Equal(t, want, r.Import(header+name+",a,1\n", options{}).Status, name)
	}
}

func TestNacosUsesTheServersCertificate(t *testing.T) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	pair, file := lender.TLS.Certificates[0], filepath.Join(t.TempDir(), "both.pem")
	require.NoError(t, os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))(t)})), 0o600))
	r := startNacos(t, func(s *settings.Settings) { s.TLSCertFile, s.TLSKeyFile = file, file })
	trusting := credentials.NewTLS(lender.Client().Transport.(*http.Transport).TLSClientConfig)
	assert.Zero(t, must(nacostest.Dial(t, r.address, "", grpc.WithTransportCredentials(trusting)).Ask("ServerCheckRequest", nil))(t))
}
