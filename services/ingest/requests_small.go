package ingest

import (
	"context"
	"errors"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/input/items"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Inline items have crossed Kafka already, so those that fit in a batch need no blob and no applier. Requests that
// wait on a partition share one transaction. Only one that succeeds outright goes this way: any other is left,
// untouched, for handleRequest, which makes it an import with a stored plan.

const (
	// maxSmallBytes bounds the events of one transaction.
	maxSmallBytes = 512 << 10
	// A request that has to queue makes its sender's next ones queue too, and a busy sender's queue would never empty.
	// So a request waits up to queueWait for its turn. That holds up its partition, so only one does in each queueWaitEvery.
	queueWait      = 100 * time.Millisecond
	queueWaitEvery = 500 * time.Millisecond
)

var errNotSmall = errors.New("the request needs a stored plan")

// publishSmall publishes as many of the first requests as it can, and returns how many.
func (s *Service) publishSmall(ctx context.Context, messages []*message.Message) (done int) {
	done, err := s.trySmall(ctx, messages)
	if mustQueue(err) && s.queueWaits.Allow() {
		_ = loop.Until(ctx, queueWait, &s.Store.Changed, func() (bool, error) {
			done, err = s.trySmall(ctx, messages[:1])
			return !mustQueue(err), nil
		})
	}
	if done > 0 {
		crash.At(crash.AfterSmallPublish)
	}
	// If a commit failed unseen, handleRequest finds out by the request's id.
	s.Log.Debug("small requests published at once", "count", done, "waiting", len(messages), "error", err)
	return done
}

func mustQueue(err error) bool { return errors.As(err, new(*model.QueueError)) }

func (s *Service) trySmall(ctx context.Context, messages []*message.Message) (done int, err error) {
	done, err = s.publishRun(ctx, messages, false)
	if first, ok := errors.AsType[*unjudgedError](err); ok {
		if objection, err := s.Judge.Objection(ctx, first.footprint); objection.Text != "" || err != nil {
			return 0, errNotSmall
		}
		return s.publishRun(ctx, messages, true)
	}
	return done, err
}

// publishRun publishes requests in one transaction. judged is true if nothing objects to the first.
func (s *Service) publishRun(ctx context.Context, messages []*message.Message, judged bool) (done int, err error) {
	r := smallReader{
		Service: s, policy: s.Policy(), memory: model.NewAllowance(smallMemory),
		rowsLeft: min(s.Import.BatchRows, store.MaxSmallRows), bytesLeft: maxSmallBytes,
	}
	if r.includes, err = s.Store.Includes(ctx); err != nil {
		return 0, err
	}
	var run []store.Small
	for i, m := range messages {
		small, err := r.read(ctx, m, judged && i == 0)
		if err != nil {
			break
		}
		run = append(run, small)
	}
	if len(run) == 0 {
		return 0, errNotSmall
	}
	if err := s.markOverrides(ctx, r.includes, r.tables...); err != nil {
		return 0, err
	}
	done, err = s.Store.PublishSmall(ctx, run)
	for _, small := range run[:done] {
		if small.Import.Published() {
			s.logAccepted(small.Import)
		}
	}
	return done, err
}

// smallReader reads the requests of one transaction.
type smallReader struct {
	*Service
	policy              policy.Policy
	includes            layers.Includes
	memory              *model.Allowance
	rowsLeft, bytesLeft int
	// tables are those of the requests that have been read.
	tables []*plan.Table
}

// read validates a request. It fails if the request is not one that may be published at once.
func (r *smallReader) read(ctx context.Context, m *message.Message, judged bool) (store.Small, error) {
	if r.bytesLeft -= len(m.Payload); r.bytesLeft < 0 {
		return store.Small{}, errNotSmall
	}
	event, err := events.Decode(m.Metadata, m.Payload)
	sender := r.Principals.BySource(event.Source)
	if err != nil || sender == nil {
		return store.Small{}, errNotSmall
	}
	imp := importOf(event)
	imp.Actor = sender.Actor()
	request, err := r.checkRequest(sender, event, imp)
	if err != nil || request.File != "" || request.DryRun || request.Prune || request.Release != (events.Release{}) {
		return store.Small{}, errNotSmall
	}
	table := &plan.Table{Policy: r.policy, Options: imp.Options, Operator: sender, Memory: r.memory}
	if err := r.readRows(request.Items, table); err != nil {
		return store.Small{}, err
	}
	keys := table.Keys()
	var named []model.Namespace
	for name := range keys {
		named = append(named, model.Namespace{Name: name})
	}
	if table.Counts().Failed > 0 || !r.policy.Gate(sender, named, r.includes).Clear() {
		return store.Small{}, errNotSmall
	}
	r.tables = append(r.tables, table)
	return store.Small{Import: imp, OnceKey: onceKeyOf(event), Keys: keys, Plan: planSmall(ctx, imp, table, judged)}, nil
}

func (r *smallReader) readRows(data []byte, table *plan.Table) (err error) {
	table.Warnings, err = items.Read(data, func(c *model.Change) error {
		if r.rowsLeft--; r.rowsLeft < 0 {
			return errNotSmall
		}
		return table.Add(c)
	})
	if err != nil {
		return err
	}
	return table.Close()
}

func planSmall(ctx context.Context, imp *model.Import, table *plan.Table, judged bool) store.PlanFunc {
	compared := false
	return func(namespaces map[model.Name]model.Namespace, stored *store.Loaded) ([]model.Staged, error) {
		if compared { // a table can be compared only once
			return nil, errNotSmall
		}
		compared = true
		if err := compare(ctx, table, namespaces, stored); err != nil {
			return nil, err
		}
		if imp.Result = resultOf(table); imp.Counts.Failed > 0 {
			return nil, errNotSmall
		}
		if err := needJudged(table); err != nil && !judged {
			return nil, err
		}
		return table.Versions(), nil
	}
}

func compare(ctx context.Context, table *plan.Table, namespaces map[model.Name]model.Namespace, stored *store.Loaded) error {
	if err := table.Bind(namespaces); err != nil {
		return err
	}
	return table.Compare(ctx, stored)
}
