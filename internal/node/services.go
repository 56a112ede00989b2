package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/sluice/sluice/internal/audit"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/auth/signin"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/console"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/services/applier"
	"github.com/sluice/sluice/services/exporter"
	"github.com/sluice/sluice/services/ingest"
	ingestapi "github.com/sluice/sluice/services/ingest/api"
	"github.com/sluice/sluice/services/ingest/retention"
	"github.com/sluice/sluice/services/ingest/rollout"
	"github.com/sluice/sluice/services/notifier"
	"github.com/sluice/sluice/services/reader"
	readerapi "github.com/sluice/sluice/services/reader/api"
	"github.com/sluice/sluice/services/reader/apollo"
	"github.com/sluice/sluice/services/reader/instances"
	"github.com/sluice/sluice/services/reader/nacos"
	"github.com/sluice/sluice/services/reader/spring"
)

// The services.
const (
	Ingest   = "ingest"
	Reader   = "reader"
	Applier  = "applier"
	Notifier = "notifier"
	Exporter = "exporter"
)

// Services lists what an installation must run. Ingest brings the reader with it.
var Services = []string{Ingest, Applier, Notifier, Exporter}

// allServices adds the reader, which can also run by itself.
var allServices = []string{Ingest, Reader, Applier, Notifier, Exporter}

// CheckServices returns an error if a name is not a service's.
func CheckServices(names []string) error {
	for _, name := range names {
		if !slices.Contains(allServices, name) {
			return fmt.Errorf("%q is not a service; choose from %s", name, strings.Join(allServices, ", "))
		}
	}
	return nil
}

// wiring is what a service adds itself to.
type wiring struct {
	*Node
	// LinkToken signs the admin in to an embedded node, until this process ends.
	LinkToken string

	services        []string
	principals      *auth.Directory
	live            atomic.Pointer[live]
	settingsChanged loop.Signal
	audit           *audit.Log
	mux             *http.ServeMux
	api             *httpapi.API
	// bell is nil without Kafka.
	bell *bus.Bell
	// exporter is nil unless this process runs it.
	exporter *exporter.Service
	// workers start once the database is ready, and run until their context ends.
	workers []func(context.Context) error
}

func (n *Node) wire(stopping context.Context, services []string) (*wiring, error) {
	s := &n.Settings
	if err := errors.Join(CheckServices(services), n.needKey()); err != nil {
		return nil, err
	}
	if slices.Contains(services, Ingest) {
		// Callers reach ingest for reads too, and so does the console.
		services = append([]string{Reader}, services...)
	}
	w := &wiring{Node: n, services: services, principals: auth.EmptyDirectory(), mux: http.NewServeMux(), audit: audit.New(n.Store, n.Log)}
	w.live.Store(&live{})
	if s.Embedded() {
		w.LinkToken = w.principals.LendAdmin()
	}
	w.api = httpapi.New(w.mux, httpapi.Config{
		Keys:    n.Store.Keys(),
		Version: n.Version, Principals: w.principals, MaxWaiting: s.Limits.Waiting, Stopping: stopping, Log: n.Log, Metrics: n.Metrics,
		Refused: w.audit.Refused, Providers: func() signin.Providers { return w.live.Load().providers },
	})
	if err := w.addBell(); err != nil {
		return nil, err
	}
	add := map[string]func() error{
		Ingest: w.addIngest, Reader: w.addReader, Applier: w.addApplier, Notifier: w.addNotifier, Exporter: w.addExporter,
	}
	for _, name := range allServices {
		if w.runs(name) {
			if err := add[name](); err != nil {
				return nil, err
			}
		} else if s.Embedded() {
			return nil, errors.New("the embedded default runs every service in one process; " +
				"drop --only, or set SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS")
		}
	}
	first, err := w.loadLive(stopping, s)
	if err != nil {
		return nil, err
	}
	w.use(first)
	return w, w.addUpkeep()
}

func (w *wiring) runs(service string) bool { return slices.Contains(w.services, service) }

// addBell makes this process wake the notifier, wherever that runs, after a commit that gives it work.
func (w *wiring) addBell() (err error) {
	if w.Kafka == nil {
		return nil
	}
	if w.bell, err = bus.NewBell(w.Settings.Kafka, w.Log); err != nil {
		return err
	}
	w.OnClose(w.bell.Close)
	w.workers = append(w.workers, func(ctx context.Context) error {
		w.bell.RingAt(ctx, &w.Store.Noticed)
		return nil
	})
	return nil
}

func (w *wiring) addIngest() error {
	s := &w.Settings
	checks, err := rollout.NewChecks(s.Rollouts)
	if err != nil {
		return err
	}
	service := ingest.New(ingest.Config{
		Checks: checks, SpringBus: s.SpringBus.Topic != "",
		Store: w.Store, Blobs: w.Blobs, Bus: w.Bus, Audit: w.audit, Principals: w.principals, Callbacks: s.Callbacks,
		Policy: func() policy.Policy { return w.live.Load().policy },
		Import: s.Import, MaxQueued: s.Limits.Queued, SpoolDir: s.SpoolDir, Log: w.Log.With("service", Ingest),
	})
	ingestapi.Routes(w.api, service)
	console.Mount(w.mux)
	w.workers = append(w.workers, service.Run)
	return nil
}

func (w *wiring) addReader() error {
	log := w.Log.With("service", Reader)
	tracker := instances.New(instances.Config{Store: w.Store, Log: log})
	service := reader.New(reader.Config{
		Reader: w.Settings.Reader, Limits: w.Settings.Limits, Store: w.Store, Kafka: w.Kafka, Audit: w.audit, Runs: tracker.Runs,
		Left: tracker.Left, Log: log, Metrics: w.Metrics,
	})
	tracker.Routes(w.api)
	readerapi.Adapter{Reader: service}.Routes(w.api)
	spring.Adapter{Reader: service}.Routes(w.api)
	keys := func() apollo.Keys { return w.live.Load().apolloKeys }
	apollo.Adapter{Reader: service, Principals: w.principals, Keys: keys}.Routes(w.api)
	w.api.SignInRoutes()
	w.workers = append(w.workers, tracker.Run, service.Run)
	return w.addNacos(nacos.New(service, w.api))
}

func (w *wiring) addNacos(adapter *nacos.Adapter) error {
	adapter.Routes()
	if w.Settings.Nacos.Listen == "" {
		return nil
	}
	secure, err := w.tlsConfig()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", w.Settings.Nacos.Listen)
	if err != nil {
		return fmt.Errorf("%w; set SLUICE_NACOS_LISTEN to a free host:port", err)
	}
	w.OnClose(func() error { _ = listener.Close(); return nil }) // serving closes it too
	w.workers = append(w.workers, func(ctx context.Context) error { return adapter.Serve(ctx, listener, secure) })
	return nil
}

func (w *wiring) addApplier() error {
	w.workers = append(w.workers, applier.New(applier.Config{
		Applier: w.Settings.Applier, Store: w.Store, Bus: w.Bus, Log: w.Log.With("service", Applier),
	}).Run)
	return nil
}

func (w *wiring) addNotifier() error {
	cfg := notifier.Config{
		Store: w.Store, Bus: w.Bus, Bell: w.bell, Callbacks: w.Settings.Callbacks,
		Log: w.Log.With("service", Notifier), Metrics: w.Metrics,
	}
	if topic := w.Settings.SpringBus.Topic; topic != "" {
		publisher, err := bus.NewForeign(w.Settings.Kafka, topic, cfg.Log)
		if err != nil {
			return err
		}
		w.OnClose(publisher.Close)
		cfg.SpringBus = notifier.SpringBus{Publisher: publisher, Topic: topic}
	}
	w.workers = append(w.workers, notifier.New(cfg).Run)
	return nil
}

func (w *wiring) addExporter() error {
	s := &w.Settings
	service, err := exporter.New(context.Background(), exporter.Config{
		Store: w.Store, Blobs: w.Blobs, Bus: w.Bus, Audit: w.audit, Principals: w.principals, Callbacks: s.Callbacks, Export: s.Export,
		MaxQueued: s.Limits.Queued, SpoolDir: s.SpoolDir, Log: w.Log.With("service", Exporter), Metrics: w.Metrics,
	})
	if err != nil {
		return err
	}
	w.OnClose(service.Close)
	w.exporter = service
	service.Routes(w.api)
	w.workers = append(w.workers, service.Run)
	return nil
}

// addUpkeep adds retention, the sealing of old data, and the metrics that are read from the database.
func (w *wiring) addUpkeep() error {
	with := promauto.With(w.Metrics)
	with.NewGauge(prometheus.GaugeOpts{
		Name: "sluice_build_info", Help: "Always 1, with the binary's version.", ConstLabels: prometheus.Labels{"version": w.Version},
	}).Set(1)
	// The zeros let one rule name a service that no process runs. Kubernetes has its own use for the label "service".
	running := with.NewGaugeVec(prometheus.GaugeOpts{
		Name: "sluice_service_running", Help: "1 for each service that this process runs, and 0 for the others.",
	}, []string{"component"})
	for _, name := range allServices {
		gauge := running.WithLabelValues(name)
		if w.runs(name) {
			gauge.Set(1)
		}
	}
	// Ingest already needs the blob store; the applier and the notifier do not.
	if w.runs(Ingest) {
		w.workers = append(w.workers, retention.New(retention.Config{
			Retention: w.Settings.Retention, Store: w.Store, Blobs: w.Blobs, Log: w.Log.With("service", Ingest), Metrics: w.Metrics,
		}).Run, func(ctx context.Context) error {
			loop.Run(ctx, w.Log, "seal what is in the clear", nil, w.sealer().PassIfDue)
			return nil
		})
	}
	return w.Metrics.Register(&backlogGauges{store: w.Store, log: w.Log})
}
