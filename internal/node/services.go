package node

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/audit"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/rules"
	"github.com/sluice/sluice/services/applier"
	"github.com/sluice/sluice/services/ingest"
	"github.com/sluice/sluice/services/notifier"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/apollo"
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

	principals *auth.Directory
	policy     plan.Policy
	audit      *audit.Log
	mux        *http.ServeMux
	api        *httpapi.API
	// audited are the parts of the settings that this process acts on, by their names in the audit log.
	audited map[string]any
	// workers start once the database is ready, and run until their context ends.
	workers []func(context.Context) error
}

func (n *Node) wire(stopping context.Context, services []string) (*wiring, error) {
	s := &n.Settings
	w := &wiring{Node: n, mux: http.NewServeMux(), audit: audit.New(n.Store, n.Log), audited: map[string]any{"principals": s.Principals}}
	var principalsErr, rulesErr error
	w.principals, principalsErr = auth.NewDirectory(s.AdminToken, s.Principals)
	w.policy.Rules, rulesErr = rules.Compile(s.Rules)
	if err := errors.Join(CheckServices(services), principalsErr, rulesErr); err != nil {
		return nil, err
	}
	if !w.principals.HasTokens() {
		return nil, errors.New("no token is configured; set SLUICE_ADMIN_TOKEN (`sluice token` makes one), " +
			"or give a principal a token in the settings file")
	}
	if s.Embedded() {
		w.LinkToken = w.principals.LendAdmin()
	}
	w.policy.SecretKeys = s.Import.SecretKeyPatterns()
	w.api = httpapi.New(w.mux, httpapi.Config{
		Version: n.Version, Principals: w.principals, MaxWaiting: s.Limits.Waiting, Stopping: stopping, Log: n.Log, Metrics: n.Metrics,
		Refused: w.audit.Refused,
	})
	if slices.Contains(services, Ingest) {
		// Callers reach ingest for reads too, and so does the console.
		services = append([]string{Reader}, services...)
	}
	add := map[string]func() error{
		Ingest: w.addIngest, Reader: w.addReader, Applier: w.addApplier, Notifier: w.addNotifier, Exporter: w.addExporter,
	}
	for _, name := range allServices {
		if slices.Contains(services, name) {
			if err := add[name](); err != nil {
				return nil, err
			}
		} else if s.Embedded() {
			return nil, errors.New("the embedded default runs every service in one process; " +
				"drop --only, or set SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS")
		}
	}
	return w, w.addUpkeep(services)
}

func (w *wiring) addIngest() error {
	s := &w.Settings
	service := ingest.New(ingest.Config{
		Store: w.Store, Blobs: w.Blobs, Bus: w.Bus, Audit: w.audit, Principals: w.principals, Policy: w.policy, Callbacks: s.Callbacks,
		Import: s.Import, MaxQueued: s.Limits.Queued, SpoolDir: s.SpoolDir, Log: w.Log.With("service", Ingest),
	})
	w.audited["rules"] = s.Rules
	service.Routes(w.api)
	w.workers = append(w.workers, service.Run)
	return w.addConsole()
}

func (w *wiring) addReader() error {
	apolloKeys, err := apollo.LoadKeys(w.Settings.Principals)
	if err != nil {
		return err
	}
	service := reader.New(reader.Config{
		Reader: w.Settings.Reader, Limits: w.Settings.Limits, Store: w.Store, Kafka: w.Kafka, Audit: w.audit, Instances: w.addInstances(),
		Stopping: w.api.Stopping, Log: w.Log.With("service", Reader), Metrics: w.Metrics,
	})
	service.Routes(w.api)
	apollo.Adapter{Reader: service, Keys: apolloKeys}.Routes(w.api)
	w.workers = append(w.workers, service.Run)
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
		Store: w.Store, Bus: w.Bus, Callbacks: w.Settings.Callbacks, Log: w.Log.With("service", Notifier), Metrics: w.Metrics,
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
