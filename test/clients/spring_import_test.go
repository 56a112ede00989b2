//go:build stack

package clients

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

var (
	folderApps     = []string{"billing", "order-service"}
	folderProfiles = []string{"default", "prod", "blue-green"}
	folderKeys     = []string{"t.a", "t.b", "t.c", "t.d", "t.e", "t.f", "t.pool.size", "t.hosts"}
)

// writeFolder makes a folder whose files and documents overlap often. No two values are the same.
func (g *generator) writeFolder(t *testing.T, dir string) {
	require.NoError(t, os.Mkdir(dir, 0o700))
	write := func(name string, documents ...string) {
		separator := "---\n"
		if strings.HasSuffix(name, ".properties") {
			separator = "#---\n"
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.Join(documents, separator)), 0o600))
	}
	for _, app := range append([]string{"application"}, folderApps...) {
		for _, ending := range []string{".yaml", ".yml", ".properties"} {
			if ending == ".yml" || g.IntN(2) == 0 {
				documents := []string{g.document(ending, "")}
				for range g.IntN(3) {
					documents = append(documents, g.document(ending, g.some(folderProfiles, 0, 2)))
				}
				write(app+ending, documents...)
			}
			for _, profile := range folderProfiles {
				if g.IntN(5) == 0 {
					write(app+"-"+profile+ending, g.document(ending, ""))
				}
			}
		}
	}
}

func (g *generator) document(ending, profiles string) string {
	isYAML := ending != ".properties"
	var text strings.Builder
	set := func(key, value string) {
		if isYAML {
			fmt.Fprintf(&text, "%s: %s\n", key, value)
		} else {
			fmt.Fprintf(&text, "%s=%s\n", key, value)
		}
	}
	if profiles != "" {
		forms := []string{profiles, strings.ReplaceAll(profiles, ",", " | ")}
		if isYAML {
			forms = append(forms, "["+profiles+"]")
		}
		set("spring.config.activate.on-profile", forms[g.IntN(len(forms))])
	}
	for key := range strings.SplitSeq(g.some(folderKeys, 1, 4), ",") {
		g.made++
		value := fmt.Sprint("v", g.made)
		items := []string{value + "a", value + "b", value + "c"}[:1+g.IntN(3)]
		switch {
		case key != "t.hosts":
			set(key, value)
		case g.IntN(4) == 0:
			set(key, strings.Join(items, ","))
		case isYAML:
			set(key, "["+strings.Join(items, ", ")+"]")
		default:
			for i, item := range items {
				set(fmt.Sprintf("%s[%d]", key, i), item)
			}
		}
	}
	return text.String()
}

func importFolder(t *testing.T, node *nodetest.Node, dir string, o events.ImportOptions) *events.Import {
	var content bytes.Buffer
	z := zip.NewWriter(&content)
	require.NoError(t, z.AddFS(os.DirFS(dir)))
	require.NoError(t, z.Close())
	return nodetest.Settle(t, node.Admin)(node.Admin.Import(t.Context(), client.Upload{Name: "config.zip", Content: &content, Options: o}))
}

// bound returns the properties as a bean would get them, with the list as one.
func (s seen) bound() map[string]string {
	properties := maps.Clone(s.Properties)
	maps.DeleteFunc(properties, func(key, _ string) bool { return strings.HasPrefix(key, "t.hosts") })
	properties["t.hosts"] = strings.Join(s.Hosts, ",")
	return properties
}

// warnsOfDifference reports whether a warning says that a key may differ. The one about the order of profiles
// excuses nothing while only one is active, nor that about the profile default while none is.
func warnsOfDifference(warnings []string, key, profiles string) bool {
	return slices.ContainsFunc(warnings, func(warning string) bool {
		applies := strings.Contains(warning, "Sluice's layers take them") ||
			(profiles != "" && strings.Contains(warning, "under every profile")) ||
			(strings.Contains(profiles, ",") && strings.Contains(warning, "active together"))
		return applies && slices.Contains(strings.Fields(strings.ReplaceAll(warning, ",", " ")), key)
	})
}

func TestAnImportedFolderGivesWhatTheConfigServerGaveOrNamesTheKey(t *testing.T) {
	t.Parallel()
	const folders, applicationsEach = 10, 6
	g, seed := newGenerator(t, 1)
	root := t.TempDir()
	configServer := startConfigServer(t, root)

	type request struct {
		profiles string
		warnings []string
	}
	var requests []request
	var applications [][]string
	for i := range folders {
		// The Config Server serves each folder as a label.
		label := fmt.Sprint("folder", i)
		g.writeFolder(t, filepath.Join(root, label))
		node := nodetest.Start(t)
		imp := importFolder(t, node, filepath.Join(root, label), events.ImportOptions{})
		require.Equal(t, events.Success, imp.Status, "seed %d, %s: %v", seed, label, imp.Errors)
		for range applicationsEach {
			profiles := g.some(folderProfiles, 0, 2)
			names := []string{"--spring.application.name=" + g.some(folderApps, 1, 1), "--spring.profiles.active=" + profiles}
			requests = append(requests, request{profiles, imp.Warnings})
			applications = append(applications,
				append(connect(configServer, "", names...), "--spring.cloud.config.label="+label),
				connect(node.URL+"/spring", nodetest.AdminToken, names...))
		}
	}

	results := probe(t, build(t, "test/clients/testdata/client"), applications)
	same, named := 0, 0
	for i, request := range requests {
		require.Empty(t, results[2*i].Failure+results[2*i+1].Failure, "seed %d: %s", seed, applications[2*i])
		require.NotEmpty(t, results[2*i].Properties, "seed %d: %s", seed, applications[2*i])
		want, got := results[2*i].bound(), results[2*i+1].bound()
		for key := range got {
			if _, wanted := want[key]; !wanted {
				want[key] = "(absent)"
			}
		}
		for key, value := range want {
			switch {
			case got[key] == value:
				same++
			case warnsOfDifference(request.warnings, key, request.profiles):
				named++
			default:
				t.Errorf("seed %d: %s: %s is %q, not %q, and no warning says so", seed, applications[2*i], key, got[key], value)
			}
		}
	}
	t.Logf("%d properties are the same, and %d differ as a warning says", same, named)
	assert.Less(t, 4*named, same, "so many differences are excused that the test shows little")
}
