//go:build stack

package ops

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

type named struct{ Name string }

type probe struct{ HTTPGet struct{ Path, Port string } }

// object holds the fields, of any kind, that this test uses.
type object struct {
	Kind     string
	Metadata named
	Data     map[string]string
	Spec     struct {
		Template struct{ Spec podSpec }
		Ports    []struct{ Port int }
		Rules    []struct {
			Matches []struct {
				Method string
				Path   struct{ Type, Value string }
			}
			BackendRefs []struct {
				Name string
				Port int
			}
			HTTP struct {
				Paths []struct {
					Path, PathType string
					Backend        struct{ Service named }
				}
			}
		}
	}
}

type podSpec struct {
	TerminationGracePeriodSeconds int
	Volumes                       []struct {
		Name      string
		ConfigMap named
	}
	Containers []struct {
		Args    []string
		Env     []struct{ Name, Value string }
		EnvFrom []struct{ ConfigMapRef, SecretRef named }
		Ports   []struct {
			Name          string
			ContainerPort int
		}
		Resources                                   struct{ Limits struct{ Memory string } }
		VolumeMounts                                []struct{ Name, MountPath string }
		StartupProbe, LivenessProbe, ReadinessProbe probe
		Lifecycle                                   struct {
			PreStop struct{ Sleep struct{ Seconds int } }
		}
	}
}

// render returns what kustomize makes of a folder, by "Kind/name".
func render(t *testing.T, folder string) map[string]object {
	objects := map[string]object{}
	for documents := yaml.NewDecoder(strings.NewReader(output(t, tool(t, "kubectl", "kustomize", folder)))); ; {
		var document any
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return objects
		} else {
			require.NoError(t, err)
		}
		text, err := json.Marshal(document) // JSON matches field names whatever their case
		require.NoError(t, err)
		var o object
		require.NoError(t, json.Unmarshal(text, &o))
		objects[o.Kind+"/"+o.Metadata.Name] = o
	}
}

// pod is a container's command, with a folder in the place of its file system.
type pod struct {
	*exec.Cmd
	env map[string]string // as the manifest has it
	url string
}

// newPod changes only what differs from one site to the next: the Secret, the addresses and the paths of the mounts.
func newPod(t *testing.T, c *cluster.Cluster, objects map[string]object, spec podSpec) pod {
	container, root := spec.Containers[0], t.TempDir()
	p := pod{Cmd: c.Command(container.Args...), env: map[string]string{}}
	for _, from := range container.EnvFrom {
		if maps.Copy(p.env, objects["ConfigMap/"+from.ConfigMapRef.Name].Data); from.SecretRef.Name == "sluice" {
			p.env["SLUICE_MYSQL_DSN"], p.env["SLUICE_ADMIN_TOKEN"] = c.DSN, cluster.AdminToken
		}
	}
	for _, variable := range container.Env {
		if variable.Value != "" {
			p.env[variable.Name] = variable.Value
		} else if variable.Name == "SLUICE_SECRETS_KEY" {
			p.env[variable.Name] = secretsKey
		}
	}
	local := maps.Clone(p.env)
	for _, mount := range container.VolumeMounts {
		dir := filepath.Join(root, mount.MountPath)
		require.NoError(t, os.MkdirAll(dir, 0o700))
		for _, volume := range spec.Volumes {
			for name, text := range objects["ConfigMap/"+volume.ConfigMap.Name].Data {
				if volume.Name == mount.Name {
					require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o400))
				}
			}
		}
		for name, value := range p.env {
			if strings.HasPrefix(value, mount.MountPath) {
				local[name] = filepath.Join(root, value)
			}
		}
	}
	address := fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	for name, value := range map[string]string{
		"SLUICE_LISTEN": address, "SLUICE_KAFKA_BROKERS": strings.Join(c.Brokers, ","), "SLUICE_BLOB_URL": "file://" + c.Blobs(),
	} {
		require.Contains(t, local, name)
		local[name] = value
	}
	p.url, p.Dir, p.Env = "http://"+address, t.TempDir(), []string{"SLUICE_TOPIC_PREFIX=" + c.Prefix}
	for name, value := range local {
		p.Env = append(p.Env, name+"="+value)
	}
	requireKnown(t, p.Env)
	return p
}

func TestEachServiceStartsAsItsManifestSays(t *testing.T) {
	c := newCluster(t)
	objects := render(t, "deploy/k8s")
	require.Contains(t, output(t, newPod(t, c, objects, objects["Job/sluice-migrate"].Spec.Template.Spec).Cmd), "it was at 0")

	pods, stops := map[string]pod{}, map[string]func() error{}
	for _, service := range deployed {
		name := "sluice-" + service
		spec := objects["Deployment/"+name].Spec.Template.Spec
		p, container := newPod(t, c, objects, spec), spec.Containers[0]
		pods[name], stops[name] = p, background(t, p.Cmd)
		require.Equal(t, fmt.Sprint(":", container.Ports[0].ContainerPort), p.env["SLUICE_LISTEN"])
		for _, probe := range []probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
			require.Equal(t, container.Ports[0].Name, probe.HTTPGet.Port)
			wait.Until(t, name+probe.HTTPGet.Path, func() bool { status, _ := get(p.url + probe.HTTPGet.Path); return status == http.StatusOK })
		}
		grace, err := time.ParseDuration(p.env["SLUICE_SHUTDOWN_GRACE"])
		require.NoError(t, err)
		require.Less(t, int(grace.Seconds())+container.Lifecycle.PreStop.Sleep.Seconds, spec.TerminationGracePeriodSeconds)
	}

	// The Ingress lists its longer paths first.
	route := func(path string) string {
		for _, rule := range objects["Ingress/sluice"].Spec.Rules[0].HTTP.Paths {
			if path == rule.Path || (rule.PathType != "Exact" && strings.HasPrefix(path, strings.TrimSuffix(rule.Path, "/")+"/")) {
				return pods[rule.Backend.Service.Name].url
			}
		}
		return ""
	}
	require.Empty(t, route("/metrics"))
	for _, path := range []string{"/", "/console/main.js", "/openapi.json"} {
		status, _ := get(route(path) + path)
		require.Equal(t, http.StatusOK, status, path)
	}
	through := func(path string) *client.Client {
		api, err := client.New(route(path), cluster.AdminToken)
		require.NoError(t, err)
		return api
	}
	mustImport(t, through("/api/v1/imports"), upload(3, "v"))
	require.Equal(t, pods["sluice-reader"].url, route("/api/v1/resolved/shop/prod"))
	namespaces, err := through("/api/v1/resolved").Namespaces(t.Context(), "", client.Paging{})
	require.NoError(t, err)
	require.NotEmpty(t, namespaces.Items)
	file, err := through("/api/v1/reports/export").Export(t.Context(), itemsReport, io.Discard)
	require.NoError(t, err)
	require.Equal(t, 3, file.Rows)

	for _, name := range slices.Sorted(maps.Keys(pods)) {
		require.NoError(t, stops[name](), name)
		written, err := os.ReadDir(pods[name].Dir)
		require.NoError(t, err)
		require.Empty(t, written, "%s wrote outside its volumes, which a read-only root forbids", name)
	}
}

func TestTheExampleOverlayHasValidSettings(t *testing.T) {
	c := newCluster(t)
	objects := render(t, "deploy/example")
	p := newPod(t, c, objects, objects["Deployment/sluice-ingest"].Spec.Template.Spec)
	p.Args = []string{c.Binary, "doctor"}
	report, _ := p.Output() // nothing has been migrated or started, so there are problems further down
	require.Regexp(t, `^ok +settings`, string(report))
}
