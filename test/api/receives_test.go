package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

// A seeded walk over namespaces, includes, rules and writes, which asks every route what applications receive.

var (
	walkApps  = []string{"application", "shop", "pay", "pay.db", "db", "mysql"}
	walkEnvs  = []string{"dev", "prod", "prod.eu", "base", "default"}
	walkKeys  = []string{"a", "b", "hosts", "hosts.x", "hosts[0]", "hosts[1]", "users[0].name", "users[1].name"}
	walkRules = []policy.ProtectRule{
		{App: "*", Env: "prod"}, {App: "shop", Env: "prod"}, {App: "shop", Env: "prod.eu"}, {App: "pay.db", Env: "prod"},
		{App: "mysql", Env: "dev"}, {App: "sh*", Env: "dev"}, {App: "*.db", Env: "prod.eu"},
	}
)

type values = map[string]string

// layerWalk keeps its own copy of what is published.
type layerWalk struct {
	*rig
	*rand.Rand
	rules  policy.Protection
	stored map[model.Name]values
	cache  *client.Cache
}

func oneOf[T any](w *layerWalk, from []T) T { return from[w.IntN(len(from))] }

func TestEveryRouteAgreesAndNothingProtectedChangesUnapproved(t *testing.T) {
	wait.Slow(t)
	first, _ := strconv.ParseUint(os.Getenv("SLUICE_TEST_SEED"), 10, 64)
	for i, rule := range walkRules {
		t.Run(fmt.Sprint("seed ", first+uint64(i)), func(t *testing.T) {
			w := &layerWalk{Rand: rand.New(rand.NewPCG(first+uint64(i), 0)), stored: map[model.Name]values{}}
			w.rules = policy.Protection{rule, oneOf(w, walkRules[1:])}[:1+w.IntN(2)]
			w.rig = start(t, protected, withApolloKey(t, "walker"), func(s *settings.Settings) { s.Protect = w.rules })
			w.cache = client.NewCache(w.Admin, client.CacheConfig{App: "shop", Env: "prod", Layers: true})
			// Every env exists from the start, so that a read of it is not refused as misspelt.
			w.publish([][4]string{{"other", "dev", "a", "1"}, {"other", "prod", "a", "1"}, {"other", "prod.eu", "a", "1"}})
			passed, proposed := 0, 0
			before := w.protectedAnswers()
			for step := range 50 {
				rows := w.randomRows(step)
				approved := w.publish(rows)
				after := w.protectedAnswers()
				if approved {
					proposed++
				} else {
					passed++
					require.Equal(t, before, after, "under %v, %v passed without approval", w.rules, rows)
				}
				before = after
				w.compareRoutes("shop", "prod")
				w.compareRoutes(oneOf(w, []string{"pay", "db", "mysql"}), oneOf(w, walkEnvs[:2]))
			}
			require.True(t, passed > 0 && proposed > 0, "%d passed and %d were proposed", passed, proposed)
		})
	}
}

// withApolloKey gives a principal an access key: its name, as apolloHeader repeats it.
func withApolloKey(t *testing.T, name string) nodetest.Option {
	path := filepath.Join(t.TempDir(), "key")
	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat(name, 5)), 0o600))
	return func(s *settings.Settings) {
		s.Principals = append(s.Principals, auth.Principal{Name: name, Admin: true, ApolloSecrets: []string{"file:" + path}})
	}
}

// randomRows returns changes to one namespace, as app, env, key and value. The value "-" deletes.
func (w *layerWalk) randomRows(step int) (rows [][4]string) {
	name := model.Name{App: oneOf(w, walkApps), Env: oneOf(w, walkEnvs)}
	if name.App != "application" && w.IntN(6) == 0 {
		included := slices.DeleteFunc(slices.Clone(walkApps), func(app string) bool { return app == name.App || w.IntN(3) > 0 })
		w.Shuffle(len(included), func(i, j int) { included[i], included[j] = included[j], included[i] })
		value := strings.Join(included, ", ")
		return [][4]string{{name.App, "base", "sluice.include", oneOf(w, []string{value, value, value, "-"})}}
	}
	for _, at := range w.Perm(len(walkKeys))[:1+w.IntN(4)] {
		value := fmt.Sprint(name, "@", step)
		if w.stored[name][walkKeys[at]] != "" && w.IntN(2) == 0 {
			value = "-"
		}
		rows = append(rows, [4]string{name.App, name.Env, walkKeys[at], value})
	}
	return rows
}

// publish publishes rows, by an edit if it can, and reports whether they needed approval.
func (w *layerWalk) publish(rows [][4]string) (approved bool) {
	var imp *events.Import
	if row := rows[0]; len(rows) == 1 && row[3] != "-" {
		_, err := w.As("ann").WithForce(true).Set(w.ctx, row[0], row[1], row[2], events.Edit{Value: row[3]}, client.AnyVersion)
		if proposed, ok := errors.AsType[*client.ProposedError](err); ok {
			imp, err = proposed.Import, nil
		}
		require.NoError(w.t, err)
	} else {
		file := "app,env,key,value,action\n"
		for _, row := range rows {
			if row[3] == "-" {
				file += fmt.Sprintf("%s,%s,%s,,delete\n", row[0], row[1], row[2])
			} else {
				file += fmt.Sprintf("%s,%s,%s,%q,\n", row[0], row[1], row[2], row[3])
			}
		}
		imp = w.settle(w.As("ann").Import(w.ctx, upload(file, options{Force: true})))
	}
	if approved = imp != nil && imp.Status == events.Proposed; approved {
		imp = w.approve("bob", imp)
	}
	if imp != nil {
		require.Equal(w.t, events.Success, imp.Status, imp.ErrorMessage)
	}
	for _, row := range rows {
		name := model.Name{App: row[0], Env: row[1]}
		if row[3] == "-" {
			delete(w.stored[name], row[2])
			continue
		}
		if w.stored[name] == nil {
			w.stored[name] = values{}
		}
		w.stored[name][row[2]] = row[3]
	}
	return approved
}

// protectedAnswers returns what each protocol gives each app and env that a rule names.
func (w *layerWalk) protectedAnswers() map[string]values {
	answers := map[string]values{}
	for _, app := range walkApps[1:] {
		for _, env := range walkEnvs[:3] {
			names := func(r policy.ProtectRule) bool {
				return model.Match(r.App, app) && (r.Env == env || r.Env+".eu" == env)
			}
			if slices.ContainsFunc(w.rules, names) {
				reader := app + "/" + env
				answers["API "+reader], answers["Apollo "+reader] = w.byAPI(app, env), w.byApollo(app, env)
				answers["Spring "+reader] = w.bySpring(app, "default", env)
			}
		}
	}
	return answers
}

func (w *layerWalk) compareRoutes(app, env string) {
	included := []string{"application"}
	if list, stated := w.stored[model.Name{App: app, Env: "base"}]["sluice.include"]; stated {
		included = strings.Fields(strings.ReplaceAll(list, ",", " "))
	}
	want := values{}
	for _, env := range []string{"base", env} {
		for _, app := range append(slices.Clone(included), app) {
			overlay(want, w.stored[model.Name{App: app, Env: env}])
		}
	}
	delete(want, "sluice.include")
	got := map[string]values{
		"Spring's sources": w.bySpring(app, env), "Apollo": w.byApollo(app, env), "Spring's file": {}, "the console": {},
	}
	_, file := w.fetch("/spring/" + app + "-" + env + ".properties")
	for line := range strings.Lines(file) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			got["Spring's file"][key] = value
		}
	}
	var layered events.Layered
	w.fetchJSON("/api/v1/configs/"+app+"/"+env+"/layers", &layered)
	for _, item := range layered.Items {
		got["the console"][item.Key] = *item.Values[0].Value
	}
	if w.stored[model.Name{App: app, Env: "base"}] != nil || w.stored[model.Name{App: app, Env: env}] != nil {
		got["the API"] = w.byAPI(app, env)
		if app == "shop" {
			require.NoError(w.t, w.cache.Refresh(w.ctx))
			got["the cache"] = values{}
			for key, entry := range w.cache.Snapshot().All() {
				got["the cache"][key] = entry.Value
			}
		}
	}
	for route, values := range got {
		require.Equal(w.t, want, values, "%s/%s by %s, from %v", app, env, route, w.stored)
	}
}

// overlay puts a layer on top of some values.
func overlay(all, layer values) {
	listOf := func(key string) string { list, _, _ := strings.Cut(key, "["); return list }
	for key := range layer {
		maps.DeleteFunc(all, func(lower, _ string) bool { return listOf(lower) == listOf(key) })
	}
	maps.Copy(all, layer)
}

func (w *layerWalk) byAPI(app, env string) values {
	got := values{}
	w.fetchJSON("/api/v1/resolved/"+app+"/"+env+"?format=json", &got)
	return got
}

// bySpring binds the sources of one request after another, as Spring's client does.
func (w *layerWalk) bySpring(app string, profiles ...string) values {
	got := values{}
	for _, profile := range profiles {
		var environment struct{ PropertySources []struct{ Source values } }
		w.fetchJSON("/spring/"+app+"/"+profile, &environment)
		for _, source := range slices.Backward(environment.PropertySources) {
			overlay(got, source.Source)
		}
	}
	return got
}

func (w *layerWalk) byApollo(app, env string) values {
	appID, namespace, _ := strings.Cut(app, ".")
	env, cluster, _ := strings.Cut(env, ".")
	path := fmt.Sprintf("/apollo/%s/configfiles/json/%s/%s/%s", env, appID, cmp.Or(cluster, "default"), cmp.Or(namespace, "application"))
	got := values{}
	w.fetchJSON(path, &got)
	return got
}

// fetch gets a path as an admin, and allows only 200 and 404.
func (w *layerWalk) fetch(path string) (found bool, body string) {
	header := http.Header{"Authorization": {"Bearer " + nodetest.AdminToken}}
	if strings.HasPrefix(path, "/apollo/") {
		header = signedHeader("walker", path, time.Now())
	}
	status, body := w.getWith(header, path)
	require.Contains(w.t, []int{http.StatusOK, http.StatusNotFound}, status, "%s: %s", path, body)
	if status != http.StatusOK {
		return false, ""
	}
	return true, body
}

func (w *layerWalk) fetchJSON(path string, into any) {
	if found, body := w.fetch(path); found {
		require.NoError(w.t, json.Unmarshal([]byte(body), into))
	}
}
