package policy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

func TestARuleCoversEveryLayerThatItsApplicationsRead(t *testing.T) {
	rules := Protection{{App: "Billing", Env: " Prod"}, {App: "bank*", Env: "live", Approvals: new(2)}}
	require.NoError(t, rules.Validate())
	for name, want := range map[string]int{
		"billing/prod": 1, "billing/base": 1, "application/prod": 1, "billing/prod.sh": 1, "billing.db/prod": 1,
		"billing/default": 1, "application/default": 2, "shop/default": 0,
		"bank-eu/live": 2, "application/live": 2, "application/base": 2,
		"billing/dev": 0, "billing/production": 0, "billing/live": 0, "shop/prod": 0, "shop/base": 0, "application/dev": 0,
	} {
		app, env, _ := strings.Cut(name, "/")
		require.Equal(t, want, rules.Needs(layers.Includes{}.Reach(model.Name{App: app, Env: env})), name)
	}
	require.Zero(t, Protection{}.Needs(layers.Includes{}.Reach(model.Name{App: model.SharedApp, Env: model.BaseEnv})))
}

func TestARuleFollowsIncludesAndApollosFallbacks(t *testing.T) {
	includes := layers.Includes{"billing": {"mysql"}, "mysql": {"deeper"}, "shop.cache": nil, "db": {"vault"}}
	for rule, protected := range map[ProtectRule]map[string]bool{
		{App: "billing", Env: "prod"}: {
			"mysql/prod": true, "mysql/base": true, "mysql/dev": false, "deeper/prod": false, "application/prod": false,
		},
		{App: "shop", Env: "prod.eu"}:    {"shop/prod": true, "application/prod": true, "shop/prod.us": false},
		{App: "pay.db", Env: "prod"}:     {"db/prod": true, "vault/prod": true, "pay/prod": false},
		{App: "shop.cache", Env: "prod"}: {"cache/prod": false},
		{App: "pay.*", Env: "*prod"}:     {"pay.db/preprod": true, "db/prod": false, "pay.db/dev": false},
	} {
		for name, want := range protected {
			app, env, _ := strings.Cut(name, "/")
			require.Equal(t, want, Protection{rule}.Needs(includes.Reach(model.Name{App: app, Env: env})) > 0, "%v: %s", rule, name)
		}
	}
}

func TestRulesThatWouldProtectNothingAreRefused(t *testing.T) {
	err := Protection{{Env: "prod"}, {App: "*", Env: "prod,live"}, {App: "*", Env: "prod", Approvals: new(0)}}.Validate()
	for _, fault := range []string{"protect[0] needs app", "protect[1] takes one app", "protect[2].approvals must be"} {
		require.ErrorContains(t, err, fault)
	}
}
