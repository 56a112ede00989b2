package policy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

func TestARuleCoversEveryLayerThatItsApplicationsRead(t *testing.T) {
	rules := Protection{{App: "Billing", Env: " Prod"}, {App: "bank*", Env: "live", Approvals: new(2)}}
	require.NoError(t, rules.Validate())
	for name, want := range map[string]int{
		"billing/prod": 1, "billing/base": 1, "application/prod": 1, "billing/prod.sh": 1, "billing.db/prod": 1,
		"bank-eu/live": 2, "application/live": 2, "application/base": 2,
		"billing/dev": 0, "billing/production": 0, "billing/live": 0, "shop/prod": 0, "shop/base": 0, "application/dev": 0,
	} {
		app, env, _ := strings.Cut(name, "/")
		require.Equal(t, want, rules.Needs(model.Name{App: app, Env: env}), name)
	}
	require.Zero(t, Protection{}.Needs(model.Name{App: model.SharedApp, Env: model.BaseEnv}))
}

func TestRulesThatWouldProtectNothingAreRefused(t *testing.T) {
	err := Protection{{Env: "prod"}, {App: "*", Env: "prod,live"}, {App: "*", Env: "prod", Approvals: new(0)}}.Validate()
	for _, fault := range []string{"protect[0] needs app", "protect[1] takes one app", "protect[2].approvals must be"} {
		require.ErrorContains(t, err, fault)
	}
}
