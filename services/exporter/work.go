package exporter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/pkg/events"
)

const (
	// maxAttempts ends a task that keeps failing, or keeps killing its worker.
	// With waits that double from a second to 15, it outlasts an outage of a minute.
	maxAttempts   = 8
	progressEvery = 250 * time.Millisecond
	// The count that turns rows into a percentage starts this late, and takes at most this long.
	progressCountAfter = time.Second
	progressCountTime  = 30 * time.Second
)

// work makes one attempt at a leased task.
func (s *Service) work(ctx context.Context, lease store.Lease) {
	id := ""
	err := s.Store.WhileLeased(ctx, lease, func(ctx context.Context) error {
		task, err := s.tasks.BySeq(ctx, lease.Seq)
		if err != nil {
			return err
		}
		id = task.ID
		if lease.Attempts > maxAttempts {
			return s.giveUp(ctx, lease)
		}
		// One report's odd data or font must not take the other exports down with it.
		err = loop.Catching(func() error { return s.attempt(ctx, lease, task) })()
		if lasting, ok := errors.AsType[*model.Refusal](err); ok {
			return s.fail(ctx, lease, lasting.AsMessage())
		}
		if err != nil && !errors.Is(err, store.ErrMovedOn) && ctx.Err() == nil && lease.Attempts == maxAttempts {
			s.Log.Error("task failed for the last time", "task", id, "error", err)
			return s.giveUp(ctx, lease)
		}
		return err
	})
	if err == nil || errors.Is(err, store.ErrMovedOn) {
		return
	}
	if ctx.Err() == nil {
		s.Store.DB.CountRetry(err)
		s.metrics.count(modeAsync, outcomeRetried)
		s.Log.Warn("task will be tried again", "task", id, "attempt", lease.Attempts, "error", err)
	}
	if err := s.Store.Release(ctx, lease, loop.Backoff(lease.Attempts, time.Second, 15*time.Second)); err != nil {
		s.Log.Warn("task stays leased until the lease runs out", "task", id, "error", err)
	}
}

func (s *Service) giveUp(ctx context.Context, lease store.Lease) error {
	return s.fail(ctx, lease, model.Say("gave_up.export", "gave up after {count} attempts: "+
		"the report's source, the spool folder or the blob store kept failing, or the exporter kept stopping; "+
		"search the exporter's log for this task's id, remove the cause, then export again", "count", maxAttempts))
}

func (s *Service) fail(ctx context.Context, lease store.Lease, why model.Message) error {
	err := s.tasks.Finish(ctx, lease, events.Failed, tasks.Result{Remarks: model.Failing(why)})
	if err == nil {
		s.metrics.count(modeAsync, outcomeFailed)
	}
	return err
}

// attempt takes a task to success. A *model.Refusal is a failure that would only happen again.
func (s *Service) attempt(ctx context.Context, lease store.Lease, task *tasks.Task) error {
	request, err := s.tasks.Request(ctx, task.Seq)
	if err != nil {
		return err
	}
	// The grants and the definition may have changed while the task waited. The notifier checks the callback.
	catalog := s.catalog.Load()
	plan, err := catalog.Check(request, s.Principals.ByActor(task.Actor), func(string) error { return nil })
	if forbidden(err) {
		s.Audit.Refused(ctx, model.AuditRecord{Actor: task.Actor, Ref: task.ID, Detail: "task: " + refused(plan, err)})
	}
	if err != nil {
		return err
	}
	if err := s.tasks.ReportProgress(ctx, lease, 0, 0); err != nil {
		return err
	}
	s.Log.Info("task started", "task", task.ID, "report", task.ReportCode, "attempt", lease.Attempts, "reveal", plan.Reveal)
	j := catalog.newJob(plan, task.ID)
	defer s.followProgress(ctx, lease, j)()
	f, err := s.export(ctx, j, modeAsync)
	if err != nil {
		return err
	}
	defer f.discard()
	// Named per attempt, so that a stale worker cannot overwrite the file in use.
	key := fmt.Sprintf("%s%s.%d", blobs.Exports, task.ID, lease.Epoch)
	upload, cancel := context.WithTimeout(ctx, s.Export.Timeout)
	defer cancel()
	err = s.Blobs.Put(upload, key, s.Store.Keys().SealStream(key, func(w io.Writer) error {
		_, err := io.Copy(w, f.content())
		return err
	}))
	if err != nil {
		return fmt.Errorf("store the file: %w", err)
	}
	if err := s.tasks.SaveNeeds(ctx, key, j.needs()); err != nil {
		return err
	}
	result := tasks.Result{Progress: 100, Rows: f.Rows, Truncated: f.Truncated, Blob: key, FileName: f.FileName, Bytes: f.Bytes}
	if f.Rows > 0 {
		result.Warn(j.unmatched(ctx)...)
	}
	err = s.tasks.Finish(ctx, lease, events.Success, result)
	if err == nil {
		s.metrics.succeeded(modeAsync, f.Truncated)
	} else if errors.Is(err, store.ErrMovedOn) {
		// After any other error the commit may have happened. Retention takes what this misses.
		_ = s.Blobs.Delete(ctx, key)
	}
	return err
}

// followProgress records a job's progress until stop is called. Rows are counted
// only for a job that lasts; until they are, progress is measured against its limit.
func (s *Service) followProgress(ctx context.Context, lease store.Lease, j *job) (stop func()) {
	watching, cancel := context.WithCancel(ctx)
	var followers sync.WaitGroup
	var total atomic.Int64
	total.Store(int64(j.limit))
	followers.Go(func() {
		for loop.Sleep(watching, progressCountAfter, nil) && j.written.Load() == 0 {
			// A count would only slow a query that is still working towards its first row.
		}
		if watching.Err() != nil {
			return
		}
		counting, cancel := context.WithTimeout(watching, progressCountTime)
		defer cancel()
		if n, err := j.sources.Count(counting, j.label(), j.Plan, j.limit); err == nil {
			total.Store(int64(max(n, 1)))
		}
	})
	followers.Go(func() {
		for saved := [2]int{}; loop.Sleep(watching, progressEvery, nil); {
			rows := j.written.Load()
			now := [2]int{int(min(100*rows/total.Load(), 99)), int(rows)}
			// A failure here costs only a stale figure. WhileLeased notices a lost lease.
			if now != saved && s.tasks.ReportProgress(ctx, lease, now[0], now[1]) == nil {
				saved = now
			}
		}
	})
	return func() { cancel(); followers.Wait() }
}
