package node

import (
	"context"

	"github.com/sluice/sluice/services/exporter"
)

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
