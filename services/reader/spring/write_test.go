package spring

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader/internal/snapshot"
)

type values = map[string]string

// held returns the first layers of billing in prod: application/base, billing/base, application/prod and billing/prod.
func held(contents ...values) (stack []*snapshot.Snapshot) {
	for i, content := range contents {
		var items []*snapshot.Item
		for _, key := range slices.Sorted(maps.Keys(content)) {
			items = append(items, &snapshot.Item{Item: model.Item{Key: key, Value: content[key]}})
		}
		stack = append(stack, snapshot.Of(model.Namespace{Name: layers.Of("billing", "prod").Candidates(nil)[i]}, items))
	}
	return stack
}

func written(t *testing.T, path, accept string, layers ...values) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, parse(t, path, accept).Write(t.Context(), &out, held(layers...)))
	return out.String()
}

func TestAnEnvironmentListsTheWinnerFirst(t *testing.T) {
	require.JSONEq(t, `{"name": "Billing", "profiles": ["Prod"], "label": "main", "version": null, "state": null, "propertySources": [
		{"name": "sluice:application-Prod (application/prod)", "source": {"a": "3", "b": "\"\n"}},
		{"name": "sluice:billing (billing/base)", "source": {}},
		{"name": "sluice:application (application/base)", "source": {"a": "1"}}]}`,
		written(t, "Billing/Prod/main", "application/json", values{"a": "1"}, values{}, values{"a": "3", "b": "\"\n"}))
}

func TestVersion2GivesOrigins(t *testing.T) {
	require.JSONEq(t, `{"name": "billing", "profiles": ["prod"], "label": null, "version": null, "state": null, "propertySources": [
		{"name": "sluice:application (application/base)", "source": {"a": {"value": "1", "origin": "application/base"}}}]}`,
		written(t, "billing/prod", string(EnvironmentV2), values{"a": "1"}))
}

func TestAFileTakesEachListFromOneLayer(t *testing.T) {
	require.Equal(t, "hosts[0].name=c\nkept[0]=k\nmap[a]=1\nmap[b]=2\nports=8,9\ntags[0]=z\n", written(t, "billing-prod.properties", "",
		values{
			"hosts[0].name": "a", "hosts[0].port": "1", "hosts[1].name": "b",
			"ports[0]": "7", "tags": "x,y", "kept[0]": "k", "map[a]": "1",
		},
		values{"hosts[0].name": "c", "ports": "8,9", "tags[0]": "z", "map[b]": "2"}))
}

func TestYAMLIsNested(t *testing.T) {
	require.Equal(t, `gap:
  1: "x"
log:
  level: "info"
  level.sql: "debug"
pool:
  hosts:
    - name: "a"
    - "b"
  "on": "no"
`, written(t, "billing-prod.yml", "", values{
		"pool.hosts[0].name": "a", "pool.hosts[1]": "b", "pool.on": "no", "log.level": "info", "log.level.sql": "debug", "gap[1]": "x",
	}))
}

// flatten names a tree's values as Spring does.
func flatten(into values, path string, tree any) {
	switch tree := tree.(type) {
	case []any:
		for i, element := range tree {
			flatten(into, fmt.Sprintf("%s[%d]", path, i), element)
		}
	case map[string]any:
		for key, member := range tree {
			if path != "" && !strings.HasPrefix(key, "[") {
				key = "." + key
			}
			flatten(into, path+key, member)
		}
	case map[any]any:
		for key, member := range tree {
			name, isText := key.(string)
			if !isText {
				name = fmt.Sprint("[", key, "]")
			}
			flatten(into, path, map[string]any{name: member})
		}
	default:
		into[path] = tree.(string)
	}
}

func TestNestedFilesReadBackToTheSameKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "a", "b", ".a", ".b", ".", "[0]", "[0]", "[1]", "[01]", "[x.y]", "[", "]", "7", "<<", "null"}
	parsers := map[string]func([]byte, any) error{"billing-prod.yaml": yaml.Unmarshal, "billing-prod.json": json.Unmarshal}
	for range 2000 {
		layer := values{}
		for i := range 1 + random.IntN(6) {
			var key strings.Builder
			for range 1 + random.IntN(4) {
				key.WriteString(pieces[random.IntN(len(pieces))])
			}
			layer[key.String()] = fmt.Sprint(i)
		}
		for file, unmarshal := range parsers {
			var tree any
			require.NoError(t, unmarshal([]byte(written(t, file, "", layer)), &tree))
			got := values{}
			flatten(got, "", tree)
			require.Equal(t, layer, got, file)
		}
	}
}

func TestOnlyNestedFilesAreLimited(t *testing.T) {
	large := values{}
	for i := range maxNestedKeys + 1 {
		large[fmt.Sprint("key", i)] = "x"
	}
	require.ErrorContains(t, parse(t, "billing-prod.yml", "").Write(t.Context(), io.Discard, held(large)), "ask for .properties")
	require.Equal(t, len(large), strings.Count(written(t, "billing-prod.properties", "", large), "\n"))
}
