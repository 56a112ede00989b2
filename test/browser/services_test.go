//go:build browser

package browser

import (
	"crypto/rand"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
)

var separate = flag.Bool("separate", false, "run the services apart, on MySQL, Kafka and S3, behind a proxy; needs `make up`")

var bucketURL string

func TestMain(m *testing.M) {
	flag.Parse()
	if !*separate {
		m.Run()
		return
	}
	if err := withS3(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withS3(m *testing.M) error {
	for name, value := range cluster.S3Env {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	dir, err := os.MkdirTemp("", "sluice-s3-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	url, stop, err := cluster.StartS3(dir)
	if err != nil {
		return err
	}
	defer stop()
	bucketURL = url
	m.Run()
	return nil
}

// start runs the embedded default, or with -separate the services.
func start(t *testing.T, options ...nodetest.Option) *nodetest.Node {
	if *separate {
		return startServices(t, options...)
	}
	return nodetest.Start(t, options...)
}

// startServices runs each service as a node of its own, which shares only MySQL, Kafka and S3 with the others. They are
// behind a proxy that routes as deploy/k8s/gateway does, under a path prefix that no service is told of.
func startServices(t *testing.T, options ...nodetest.Option) *nodetest.Node {
	bucket := bucketURL + "&prefix=" + rand.Text() + "/"
	options = slices.Concat([]nodetest.Option{nodetest.OnStack(t), func(s *settings.Settings) { s.BlobURL = bucket }}, options)
	nodes := map[string]*nodetest.Node{}
	for _, service := range append([]string{node.Reader}, node.Services...) {
		nodes[service] = nodetest.StartOnly(t, []string{service}, options...)
	}
	routes := http.NewServeMux()
	for pattern, service := range map[string]string{
		"/": "ingest", "/api/v1/reports": "exporter", "/api/v1/reports/": "exporter",
		"GET /api/v1/configs": "reader", "GET /api/v1/configs/": "reader", "GET /api/v1/resolved/": "reader",
	} {
		routes.Handle(pattern, proxyTo(t, nodes[service].URL))
	}
	const prefix = "/tools/sluice"
	proxy := httptest.NewServer(http.StripPrefix(prefix, routes))
	t.Cleanup(closing(proxy))
	n := nodes["ingest"]
	n.URL = proxy.URL + prefix
	n.Admin = n.As(admin)
	return n
}
