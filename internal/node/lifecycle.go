package node

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/store/health"
)

// Run prepares, works until ctx ends or a service fails, and shuts down.
func (s *Server) Run(ctx context.Context) error {
	err := s.Prepare(ctx)
	if err == nil {
		s.Work()
		select {
		case err = <-s.failed:
		case <-ctx.Done():
		}
	} else if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, s.Shutdown())
}

// Prepare waits for the database, opens its data keys, brings its schema up to date, and opens the API.
func (s *Server) Prepare(ctx context.Context) error {
	if !secret.IsLocal(s.Settings.Secrets.Key) {
		s.Log.Info("the start needs the key service of secrets.key")
	}
	for {
		err := s.prepareStore(ctx)
		if err == nil {
			break
		}
		if db.Cause(err) == "" {
			return err
		}
		s.Log.Warn("waiting for the database", "error", err)
		if !loop.Sleep(ctx, time.Second, nil) {
			return ctx.Err()
		}
	}
	if s.Settings.Embedded() {
		if err := s.Store.VoidLeases(ctx, store.ImportWork, store.ExportWork, store.CallbackWork, store.DutyWork); err != nil {
			return err
		}
		// A command would end before a worker had finished this.
		if _, err := s.sealer().PassIfDue(ctx); err != nil {
			return err
		}
	}
	s.prepared.Store(true)
	return nil
}

func (s *Server) prepareStore(ctx context.Context) error {
	if _, err := s.unlock(ctx); err != nil {
		return err
	}
	if err := s.needWhole(ctx); err != nil {
		return err
	}
	return s.recordSettings(ctx, s.live.Load().audited)
}

// Work starts the services' workers, unless they are running. They run until Shutdown.
func (s *Server) Work() {
	if s.stopWorkers != nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stopWorkers, s.workersDone = stop, make(chan struct{})
	var running sync.WaitGroup
	for _, worker := range append(s.workers, s.ensureTopics, s.ensureProposalTopic, s.keepVaultToken) {
		running.Go(func() {
			if err := worker(ctx); err != nil && ctx.Err() == nil {
				s.fail(err)
			}
		})
	}
	go func() { running.Wait(); close(s.workersDone) }()
}

func (s *Server) keepVaultToken(ctx context.Context) error {
	return secret.KeepToken(ctx, s.Settings.Secrets.Key, s.Log)
}

func (s *Server) ensureTopics(ctx context.Context) error {
	for s.Kafka != nil {
		err := s.Kafka.EnsureTopics(ctx)
		if err == nil || errors.Is(err, bus.ErrMisconfigured) || ctx.Err() != nil {
			return err
		}
		s.Log.Warn("waiting for Kafka", "error", err)
		loop.Sleep(ctx, 2*time.Second, nil)
	}
	return nil
}

// ensureProposalTopic waits until something is protected. Its faults are not fatal, as a reload may be what calls for it.
func (s *Server) ensureProposalTopic(ctx context.Context) error {
	for s.Kafka != nil && ctx.Err() == nil {
		changed := s.settingsChanged.Next()
		if len(s.live.Load().policy.Protect) > 0 {
			err := s.Kafka.EnsureProposalTopic(ctx)
			if err == nil {
				return nil
			}
			if ctx.Err() == nil {
				s.Log.Warn("the topic for proposals is not ready", "error", err)
			}
		}
		loop.Sleep(ctx, 30*time.Second, changed)
	}
	return nil
}

// Drain waits until no import is under way and every event has been sent.
func (s *Server) Drain(ctx context.Context) error {
	for {
		if drained, err := health.Drained(ctx, s.Store); drained || err != nil {
			return err
		}
		if !loop.Sleep(ctx, 10*time.Millisecond, nil) {
			return ctx.Err()
		}
	}
}

// Shutdown stops within the grace period. Whatever it interrupts is in the database,
// and the next process to run carries on with it.
func (s *Server) Shutdown() error {
	grace := s.Settings.ShutdownGrace
	deadline := time.After(grace * 9 / 10)
	ctx, cancel := context.WithTimeout(context.Background(), grace*6/10)
	defer cancel()
	s.stop()
	s.lot.Drain(ctx)
	if s.http.Shutdown(ctx) != nil {
		s.Log.Warn("requests that were still in progress have been cut off")
		_ = s.http.Close()
	}
	if s.stopWorkers == nil {
		return nil
	}
	// Nobody else would do an embedded node's work while it is away.
	if s.Settings.Embedded() && s.Drain(ctx) != nil {
		s.Log.Warn("stopping with work left, which the next start finishes")
	}
	s.stopWorkers()
	select {
	case <-s.workersDone:
		return nil
	case <-deadline:
		return errors.New("the services did not stop within shutdownGrace; their work passes to another process when its lease runs out")
	}
}
