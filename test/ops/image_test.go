//go:build stack

package ops

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// containers runs an image as the manifests do: not as root, with a read-only root and no capabilities.
type containers struct {
	t     *testing.T
	image string
}

func buildImage(t *testing.T) containers {
	version := strings.ToLower(rand.Text())
	build := exec.Command(filepath.Join(cluster.Root(), "deploy", "image.sh"), version, "localhost/sluice-test")
	build.Env = append(os.Environ(), "BUILDER=podman", "GOFLAGS=") // -trimpath would compile everything again
	output(t, build)
	c := containers{t, "localhost/sluice-test:" + version}
	t.Cleanup(func() { output(t, exec.Command("podman", "rmi", "--force", c.image)) })
	return c
}

// volume returns the option that mounts a folder which any user may write to.
func (c containers) volume(dir, at string) string {
	require.NoError(c.t, os.MkdirAll(dir, 0o700))
	require.NoError(c.t, os.Chmod(dir, 0o777))
	return "--volume=" + dir + ":" + at
}

func (c containers) command(options, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command("podman", "run", "--rm", "--pull=never", "--network=host", "--ulimit=nofile=4096:4096", "--ulimit=nproc=1024:1024",
		"--read-only", "--read-only-tmpfs=false", "--cap-drop=all", "--security-opt=no-new-privileges", "--stop-timeout=1")
	for _, variable := range env {
		cmd.Args = append(cmd.Args, "--env="+variable)
	}
	cmd.Args = slices.Concat(cmd.Args, options, []string{c.image}, args)
	return cmd
}

// serve starts a server, and waits until it is ready. stop sends it SIGTERM, and fails unless it exits with 0.
func (c containers) serve(options, env []string, args ...string) (api *client.Client, url string, stop func() error) {
	address := fmt.Sprint("127.0.0.1:", stacktest.FreePort(c.t))
	stop = background(c.t, c.command(options, append(slices.Clone(env), "SLUICE_LISTEN="+address), args...))
	url = "http://" + address
	wait.Until(c.t, "the container is ready", func() bool { status, _ := get(url + "/readyz"); return status == http.StatusOK })
	api, err := client.New(url, cluster.AdminToken)
	require.NoError(c.t, err)
	return api, url, stop
}

func requireChinesePDF(t *testing.T, exporter *client.Client) {
	var pdf bytes.Buffer
	_, err := exporter.Export(t.Context(), events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: events.FormatPDF, Async: new(true)}, &pdf)
	require.NoError(t, err)
	read := exec.Command("pdftotext", "-", "-")
	read.Stdin = &pdf
	require.Contains(t, output(t, read), "中文")
}

func TestTheImage(t *testing.T) {
	stack := newCluster(t)
	c := buildImage(t)

	t.Run("embedded, with the sidecar beside it", func(t *testing.T) {
		c := containers{t, c.image}
		data := "sluice-test-" + strings.ToLower(rand.Text())
		t.Cleanup(func() { output(t, exec.Command("podman", "volume", "rm", "--force", data)) })
		options, env := []string{"--volume=" + data + ":/data"}, []string{"SLUICE_ADMIN_TOKEN=" + cluster.AdminToken, "TZ=Asia/Shanghai"}
		api, url, stop := c.serve(options, env)
		mustImport(t, api, upload(3, "中文"))
		requireChinesePDF(t, api)
		runSidecar(c, api, url)
		require.NoError(t, stop())
		require.Contains(t, output(t, c.command(options, env, "get", "shop", "prod")), "中文")
		require.Contains(t, output(t, c.command(options, env, "imports")), time.Now().UTC().Add(8*time.Hour).Format("2006-01-02 "))
		require.Contains(t, output(t, c.command([]string{"--entrypoint=cat"}, nil, "/proc/self/status")), "Uid:\t65532")
		require.Contains(t, output(t, c.command([]string{"--entrypoint=cat"}, nil, "/etc/ssl/certs/ca-certificates.crt")), "BEGIN CERTIFICATE")
	})

	t.Run("five services", func(t *testing.T) {
		c, objects := containers{t, c.image}, render(t, "deploy/k8s")
		blobs, settings := c.volume(filepath.Join(t.TempDir(), "blobs"), "/blobs"), t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(settings, "sluice.yaml"), []byte(read(t, "deploy/k8s/sluice.yaml")), 0o644))
		apis, stops := map[string]*client.Client{}, map[string]func() error{}
		for _, service := range deployed {
			spec := objects["Deployment/sluice-"+service].Spec.Template.Spec
			var env []string
			for name, value := range newPod(t, stack, objects, spec).env {
				env = append(env, name+"="+value)
			}
			env = append(env, "SLUICE_KAFKA_BROKERS="+stack.Brokers[0], "SLUICE_TOPIC_PREFIX="+stack.Prefix, "SLUICE_BLOB_URL=file:///blobs")
			options := []string{blobs, c.volume(settings, "/etc/sluice:ro"), c.volume(t.TempDir(), "/spool")}
			apis[service], _, stops[service] = c.serve(options, env, spec.Containers[0].Args...)
		}
		mustImport(t, apis["ingest"], upload(3, "中文"))
		requireValues(t, apis["reader"], 3, "中文")
		requireChinesePDF(t, apis["exporter"])
		for service, stop := range stops {
			require.NoError(t, stop(), service)
		}
	})
}

// runSidecar runs the example's container, with a shell that shares its processes for the application.
func runSidecar(c containers, api *client.Client, url string) {
	t, dir := c.t, c.t.TempDir()
	sidecar := decode[struct {
		Spec struct {
			Template struct {
				Spec struct {
					InitContainers []struct {
						Args         []string
						StartupProbe struct{ Exec struct{ Command []string } } `yaml:"startupProbe"`
					} `yaml:"initContainers"`
				}
			}
		}
	}](t, "examples/sidecar/deployment.yaml").Spec.Template.Spec.InitContainers[0]
	for i, arg := range sidecar.Args {
		sidecar.Args[i] = strings.NewReplacer("$(POD_NAME)", "billing-0", "$$", "$").Replace(arg) // as the kubelet does
	}
	set := func(value string) {
		_, err := api.Set(t.Context(), "billing", "prod", "size", events.Edit{Value: value}, client.AnyVersion)
		require.NoError(t, err)
	}
	set("1")
	name, config := "sluice-test-"+strings.ToLower(rand.Text()), c.volume(dir, "/config")
	stop := background(t, c.command([]string{config, "--name=" + name}, []string{"SLUICE_SERVER=" + url, "SLUICE_TOKEN=" + cluster.AdminToken},
		sidecar.Args...))
	wait.Until(t, "the probe passes", func() bool {
		return exec.Command("podman", slices.Concat([]string{"exec", name}, sidecar.StartupProbe.Exec.Command)...).Run() == nil
	})
	const application = `trap 'cat /config/billing.properties; exit' HUP; echo $$ >/config/billing.pid; while :; do sleep 0.1; done`
	var heard bytes.Buffer
	app := c.command([]string{config, "--pid=container:" + name, "--entrypoint=sh", "--timeout=120"}, nil, "-c", application)
	app.Stdout = &heard
	require.NoError(t, app.Start())
	wait.Until(t, "the application runs", func() bool { pid, _ := os.ReadFile(filepath.Join(dir, "billing.pid")); return len(pid) > 0 })
	set("2")
	require.NoError(t, app.Wait())
	require.Contains(t, heard.String(), "size=2")
	require.NoError(t, stop())
}
