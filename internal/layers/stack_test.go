package layers

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

func TestLayersComeInTheOrderInWhichTheyWin(t *testing.T) {
	includes := Includes{"billing": {"payments", "mysql"}, "alone": nil, "payments": {"deeper"}, "shop.db": {"db"}}
	clusters := []string{"prod.dc", "prod.eu"}
	for _, c := range []struct {
		stack          Stack
		withKeys, want string
	}{
		{Of("shop", "prod", "eu"), "", "application/base shop/base application/prod shop/prod application/eu shop/eu"},
		{Of("shop", "base"), "", "application/base shop/base"},
		{Of("application", "prod", "prod"), "", "application/base application/prod"},
		{Of("billing", "prod"), "", "payments/base mysql/base billing/base payments/prod mysql/prod billing/prod"},
		{Of("alone", "prod"), "", "alone/base alone/prod"},
		{Stack{Apps: []string{"alone", "shop"}, Envs: []string{"base"}}, "", "application/base alone/base shop/base"},

		{Stack{Apps: []string{"alone"}, Envs: []string{"prod"}, Clusters: clusters}, "alone/prod alone/prod.dc alone/prod.eu",
			"alone/base alone/prod.eu"},
		{Stack{Apps: []string{"alone"}, Envs: []string{"prod"}, Clusters: clusters}, "alone/prod alone/prod.dc",
			"alone/base alone/prod.dc alone/prod.eu"},
		{Stack{Apps: []string{"shop"}, Envs: []string{"prod"}, Clusters: clusters[1:]}, "application/prod.eu shop/prod",
			"application/base shop/base shop/prod application/prod.eu shop/prod.eu"},

		{Stack{Apps: []string{"pay.db"}, Envs: []string{"prod"}, Public: "db"}, "db/prod", "db/base db/prod pay.db/base pay.db/prod"},
		{Stack{Apps: []string{"pay.db"}, Envs: []string{"prod"}, Public: "db"}, "db/prod pay.db/prod", "pay.db/base pay.db/prod"},
		{Stack{Apps: []string{"shop.db"}, Envs: []string{"prod"}, Clusters: clusters[1:], Public: "db"},
			"db/prod.eu shop.db/base shop.db/prod", "db/base shop.db/base db/prod.eu shop.db/prod shop.db/prod.eu"},
	} {
		hasKeys := func(name model.Name) bool { return slices.Contains(strings.Fields(c.withKeys), name.String()) }
		assert.Equal(t, "["+c.want+"]", fmt.Sprint(c.stack.Layers(includes, hasKeys)), "%+v", c.stack)
	}
}

// stacksOf returns the stacks by which each protocol can read an app in an env, or in one of Apollo's names for them.
func stacksOf(reader model.Name, apps, envs []string) (stacks []Stack) {
	for _, app := range apps {
		for _, env := range envs {
			if !Covers(reader, model.Name{App: app, Env: env}) {
				continue
			}
			apollo := Of(app, env)
			if parent, _, isCluster := strings.Cut(env, "."); isCluster {
				apollo.Envs, apollo.Clusters = []string{parent}, []string{env}
			}
			ownNamespace := apollo
			_, apollo.Public, _ = strings.Cut(app, ".")
			if app == reader.App {
				stacks = append(stacks, Of(app, env), Of(app, DefaultEnv), ownNamespace, apollo)
			} else {
				// That an app reads a public namespace for which it has no override, only its deployer knows.
				apollo.Public = app
				stacks = append(stacks, apollo, Stack{Apps: apollo.Apps, Envs: []string{DefaultEnv}, Public: app})
			}
		}
	}
	return stacks
}

func TestReachIsTheInverseOfStack(t *testing.T) {
	apps := []string{model.SharedApp, "shop", "pay", "pay.db", "db", "mysql"}
	envs := []string{model.BaseEnv, DefaultEnv, "dev", "prod", "prod.eu", "prod.us"}
	var names []model.Name
	for _, app := range apps {
		for _, env := range envs {
			names = append(names, model.Name{App: app, Env: env})
		}
	}
	for seed := range uint64(100) {
		random, includes := rand.New(rand.NewPCG(seed, 0)), Includes{}
		for _, app := range apps[1:] {
			if random.IntN(2) == 0 {
				includes[app] = slices.DeleteFunc(slices.Clone(apps), func(other string) bool { return other == app || random.IntN(3) > 0 })
			}
		}
		statesIncludes := func(name model.Name) bool {
			_, stated := includes[name.App]
			return stated && name.Env == model.BaseEnv
		}
		for _, reader := range names {
			seen := map[model.Name]bool{}
			for _, stack := range stacksOf(reader, apps, envs) {
				for _, name := range stack.Layers(includes, statesIncludes) {
					seen[name] = true
				}
			}
			// Every env also has a default, whichever protocol gives the app.
			for name := range seen {
				seen[model.Name{App: name.App, Env: DefaultEnv}] = true
			}
			for _, name := range names {
				require.Equal(t, seen[name], includes.Reach(name).Meets(reader), "does %s see %s, given %v?", reader, name, includes)
			}
		}
	}
}
