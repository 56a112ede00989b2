//go:build browser

package browser

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

const (
	admin = nodetest.AdminToken
	// The reader may read all of billing, and write only its staging env. They may propose in ledger.
	reader = "reader-token"
)

// release has four changes and two bad rows, against examples/configs.csv.
const release = `app,env,key,value,description,action
billing,prod,pool.size,45,Database connections per instance,
billing,prod,jvm.options,-Xms512m -Xmx4g,Heap size,
billing,prod,tax.rate,0.06,增值税税率,
billing,prod,retry.limit,3,Attempts for each invoice,
billing,staging,pool.size,many,Database connections per instance,
checkout,prod,feature.one-click,,,delete
checkout,,cart.max-items,120,购物车商品数量上限,
`

func withPeopleAndRules(s *settings.Settings) {
	s.Rules = []policy.RuleSpec{{Key: "pool.size", Type: "int", Min: "1", Max: "200"}}
	s.Principals = []auth.Principal{{Name: "reader", Tokens: []string{auth.Hash(reader)}, Grants: []auth.Grant{
		{App: "billing", Env: "*", Allow: []auth.Action{auth.Read}},
		{App: "billing", Env: "stag*", Allow: []auth.Action{auth.Write}},
		{App: "ledger", Env: "*", Allow: []auth.Action{auth.Propose}},
	}}}
}

// site starts a node that holds examples/configs.csv.
func site(t *testing.T, options ...nodetest.Option) *nodetest.Node {
	n := start(t, append(options, withPeopleAndRules)...)
	example, err := os.Open("../../examples/configs.csv")
	require.NoError(t, err)
	defer example.Close()
	imp := nodetest.Settle(t, n.Admin)(n.Admin.Import(t.Context(), client.Upload{Name: "configs.csv", Content: example}))
	require.Equal(t, events.Success, imp.Status)
	return n
}

// stored returns an env's values as the API has them, secrets included.
func stored(t *testing.T, n *nodetest.Node, app, env string) map[string]string {
	namespace, err := n.Admin.Namespace(t.Context(), app, env, client.Read{Reveal: true})
	require.NoError(t, err)
	values := map[string]string{}
	for _, item := range namespace.Items {
		values[item.Key] = *item.Value
	}
	return values
}

func set(t *testing.T, n *nodetest.Node, key, value string) {
	_, err := n.Admin.Set(t.Context(), "billing", "prod", key, events.Edit{Value: value}, client.AnyVersion)
	require.NoError(t, err)
}

func manyRows(app string, rows int) string {
	var csv strings.Builder
	csv.WriteString("app,env,key,value\n")
	for i := range rows {
		fmt.Fprintf(&csv, "%s,prod,key.%06d,value %d\n", app, i, i)
	}
	return csv.String()
}

// slowly makes the import that hold starts last for over a minute.
func slowly(s *settings.Settings) {
	s.Import.BatchRows, s.Import.SendWindow, s.Applier.RowsPerSecond = 100, 2, 500
}

// hold starts an import that keeps billing/prod until it is cancelled, on a node that works slowly.
func hold(t *testing.T, n *nodetest.Node) *events.Import {
	imp, err := n.Admin.Import(t.Context(), client.Upload{Name: "large.csv", Content: strings.NewReader(manyRows("billing", 40_000))})
	for err == nil && imp.Phase != events.PhaseStaging && !imp.Status.Settled() {
		imp, err = n.Admin.GetImport(t.Context(), imp.ID, patience/1000)
	}
	require.NoError(t, err)
	require.Equal(t, events.PhaseStaging, imp.Phase)
	return imp
}

func (p *page) preview(name, content string) {
	p.t.Helper()
	p.open("#/import")
	p.attach(name, []byte(content))
	p.click("Preview changes")
}

// request calls the API as the admin. headers are pairs.
func request(t *testing.T, url, route, body string, headers ...string) (status int, answer string) {
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequestWithContext(t.Context(), method, url+"/api/v1"+path, strings.NewReader(body))
	require.NoError(t, err)
	for pair := range slices.Chunk(append(headers, "Authorization", "Bearer "+admin, "Content-Type", "application/json"), 2) {
		r.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

// follow makes an instance that runs a revision of billing/prod.
func follow(t *testing.T, n *nodetest.Node, instance string, revision int) {
	status, answer := request(t, n.URL, fmt.Sprint("GET /configs/billing/prod?after=", revision), "", events.HeaderInstance, instance)
	require.Less(t, status, http.StatusBadRequest, answer)
}

func item(t *testing.T, n *nodetest.Node, key string) *events.Item {
	namespace, err := n.Admin.Namespace(t.Context(), "billing", "prod", client.Read{Reveal: true})
	require.NoError(t, err)
	at := slices.IndexFunc(namespace.Items, func(item events.Item) bool { return item.Key == key })
	require.GreaterOrEqual(t, at, 0, key)
	return &namespace.Items[at]
}

// importFile publishes a config file in an app's prod.
func importFile(t *testing.T, n *nodetest.Node, app, name, text string) *events.Import {
	upload := client.Upload{Name: name, Content: strings.NewReader(text), Options: events.ImportOptions{App: app, Env: "prod"}}
	imp := nodetest.Settle(t, n.Admin)(n.Admin.Import(t.Context(), upload))
	require.Equal(t, events.Success, imp.Status, imp.Errors)
	return imp
}

// inBothLanguages runs a test in each, signed in as the admin. say chooses the words of its language.
func inBothLanguages(t *testing.T, test func(t *testing.T, n *nodetest.Node, p *page, say func(english, chinese string) string)) {
	t.Parallel()
	for _, language := range []string{"en", "zh"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			n := site(t)
			p := signIn(t, n, admin)
			if language == "zh" {
				p.click("中文")
				p.sees("退出")
			}
			test(t, n, p, func(english, chinese string) string { return map[string]string{"en": english, "zh": chinese}[language] })
		})
	}
}
