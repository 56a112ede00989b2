//go:build stack

package clients

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

var (
	routePaths = []string{"[/login]", "[/static/**]", "[/**]", "[/a.b]", "admin", "zone"}
	scalars    = []string{"on", "No", "true", "'on'", "007", "0x1F", "1_000", "1.10", "1e3", "-0.5", "12:30", "8080", "2027-01-05", "~", "", "word"}
)

// A draft is one file of a folder, which is edited between imports.
type draft struct {
	name          string
	routes, hosts []string
	// namesHosts is false if the file has no such list, which is not the same as an empty one.
	namesHosts bool
	values     [3]string
}

// edit moves, inserts and removes lines.
func (g *generator) edit(d *draft) {
	d.routes = strings.Split(g.some(routePaths, 1, 5), ",")
	for i := range d.values {
		d.values[i] = scalars[g.IntN(len(scalars))]
	}
	d.hosts = slices.DeleteFunc(d.hosts, func(string) bool { return g.IntN(2) == 0 })
	for range g.IntN(3) {
		g.made++
		d.hosts = slices.Insert(d.hosts, g.IntN(len(d.hosts)+1), fmt.Sprint("h", g.made))
	}
	d.namesHosts = d.namesHosts || g.IntN(2) == 0
}

func (d *draft) asYAML() string {
	text := "t:\n  empty: {}\n  routes:\n"
	for _, route := range d.routes {
		text += fmt.Sprintf("    %q: %s\n", route, d.name)
	}
	for i, value := range d.values {
		text += fmt.Sprintf("  v%d: %s\n", i, value)
	}
	if d.namesHosts {
		text += "  hosts: [" + strings.Join(d.hosts, ", ") + "]\n"
	}
	return text
}

func (d *draft) asProperties() string {
	text := "t.same-document=1\n#---\n# This comment cancels the separator.\nt.same-document=2\n"
	for _, route := range d.routes {
		text += strings.Replace("t.routes."+route, ".[", "[", 1) + "=" + d.name + "\n"
	}
	text += "t.v0=" + d.values[0] + "\n"
	switch {
	case d.namesHosts && len(d.hosts) == 0:
		text += "t.hosts=\n"
	case d.namesHosts:
		for i, host := range d.hosts {
			text += fmt.Sprintf("t.hosts[%d]=%s\n", i, host)
		}
	}
	return text
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func TestAnEditedFolderBindsAsItsFilesDo(t *testing.T) {
	t.Parallel()
	const folders, edits = 12, 3
	g, seed := newGenerator(t, 2)
	var applications [][]string
	for range folders {
		var drafts []*draft
		for _, stem := range []string{"application", "billing", "billing-prod"} {
			drafts = append(drafts, &draft{name: stem + g.some([]string{".yml", ".yml", ".properties"}, 1, 1)})
		}
		dir, node := t.TempDir(), nodetest.Start(t)
		for range edits {
			for _, d := range drafts {
				g.edit(d)
				text := d.asYAML()
				if path.Ext(d.name) == ".properties" {
					text = d.asProperties()
				}
				writeFiles(t, dir, map[string]string{d.name: text})
			}
			imp := importFolder(t, node, dir, events.ImportOptions{Prune: true})
			require.Equal(t, events.Success, imp.Status, "seed %d: %v", seed, imp.Errors)
		}
		applications = append(applications,
			[]string{
				"--spring.config.location=file:" + dir + "/", "--spring.config.name=application,billing", "--spring.profiles.active=prod",
				"--spring.cloud.config.enabled=false",
			},
			connect(node.URL+"/spring", nodetest.AdminToken, "--spring.application.name=billing", "--spring.profiles.active=prod"))
	}
	results := probe(t, build(t, "test/clients/testdata/client"), applications)
	for i := 0; i < len(results); i += 2 {
		require.NotEmpty(t, results[i].Routes, "seed %d: %s", seed, results[i].Failure)
		assert.Equal(t, results[i], results[i+1], "seed %d, folder %d", seed, i/2)
	}
}

func TestAPlainFileIsWhatTheConfigServerGives(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"application.yml":  "port: 80\nopen: on\nwhich: port\nurl: 'http://h:${port}'\nhosts: [a, b]\nblank:\n",
		"billing-prod.yml": "port: 443\n",
		"nginx.conf": "${port} ${open} ${url} ${hosts[1]} [${blank}] ${${which}} ${none} ${none:a:b} ${none:${port}} ${none:} \\${port} $port\r\n" +
			"${none:{a}} ${none:-é} ${port",
		"logback.xml":      "<any/>\n",
		"logback-prod.xml": "<prod port='${port}'/>\n",
	})
	configServer, node := startConfigServer(t, dir), nodetest.Start(t)
	require.Equal(t, events.Success, importFolder(t, node, dir, events.ImportOptions{}).Status)
	for _, route := range []string{
		"/billing/prod/main/nginx.conf", "/billing/dev/main/nginx.conf", "/billing/prod/main/nginx.conf?resolvePlaceholders=false",
		"/billing/prod/main/logback.xml", "/billing/dev/main/logback.xml", "/billing/prod/logback.xml?useDefaultLabel",
	} {
		got, err := fetch(node.URL+"/spring"+route, http.Header{"Authorization": {"Bearer " + nodetest.AdminToken}})
		require.NoError(t, err)
		assert.Equal(t, page(configServer+route), got.body, route)
	}
}
