package exporter

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/report"
)

// newTask describes the task for a plan, which may be that of a refused request.
func newTask(p *report.Plan, traceParent string) tasks.Task {
	task := tasks.Task{ID: uuid.NewString(), Spec: tasks.Spec{
		Format: p.Format, CallbackURL: p.CallbackURL, TraceParent: traceParent, SigningKey: rand.Text(),
	}}
	if p.Caller != nil {
		task.Actor = p.Caller.Actor()
	}
	if p.Report != nil {
		task.ReportCode, task.Summary = p.Report.Code, p.Summary()
		task.Filters, task.Unmasked = p.Filters(), p.Reveal
	}
	return task
}

// accept records a task, if its operator has room for one. If onceKey has been used, it returns the first task instead.
func (s *Service) accept(ctx context.Context, task tasks.Task, request []byte, onceKey ...string) (*tasks.Task, error) {
	if len(onceKey) > 0 {
		if first, err := s.tasks.ByKey(ctx, onceKey...); !errors.Is(err, store.ErrNotFound) {
			return first, err
		}
	}
	// An event is never refused for room: that would fail a burst that only needs time.
	if task.Request == nil {
		if err := s.checkRoom(ctx, task.Actor.Name); err != nil {
			return nil, err
		}
	}
	recorded, err := s.tasks.Accept(ctx, task, request, onceKey...)
	switch {
	case err != nil || recorded.ID != task.ID:
	case task.ErrorMessage != "":
		s.metrics.count(modeAsync, outcomeRefused)
	default:
		s.Log.Info("task accepted", "task", task.ID, "report", task.ReportCode, "operator", task.Actor.Name, "traceparent",
			task.TraceParent)
	}
	return recorded, err
}

func (s *Service) checkRoom(ctx context.Context, operator string) error {
	queued, err := s.tasks.Queued(ctx, operator)
	if err == nil && queued >= s.MaxQueued {
		return model.Refuse(events.CodeTooMany, "too_many_exports",
			"{who} already has {count} exports under way; wait for some to finish, or raise limits.queued",
			"who", operator, "count", queued)
	}
	return err
}

// handleRequest accepts an export-requested event and does nothing more, so it is
// quick. A request that decodes always gets a task, if only a failed one.
func (s *Service) handleRequest(ctx context.Context, m *message.Message) error {
	event, err := events.Decode(m.Metadata, m.Payload)
	if err != nil {
		return bus.Undecodable(err)
	}
	plan := &report.Plan{}
	var refusal error = auth.UnknownSource
	if sender := s.Principals.BySource(event.Source); sender != nil {
		plan, refusal = s.catalog.Load().Check(event.Data, sender, s.Callbacks.Check)
		if want := events.Type(events.TopicExportRequested); event.Type != want {
			refusal = model.RefuseField("type", "must_be", "must be {want}", "want", want)
		}
	}
	task := newTask(plan, event.TraceParent)
	task.Request = &events.Request{Source: event.Source, ID: event.ID}
	if refusal != nil {
		task.Remarks, event.Data = model.Failing(model.MessageOf(refusal)), nil
	}
	recorded, err := s.accept(ctx, task, event.Data, "event", event.Source, event.ID)
	if refusal != nil && plan.Caller != nil && err == nil && recorded.ID == task.ID {
		s.Audit.Refused(ctx, model.AuditRecord{Actor: task.Actor, Ref: task.ID, Detail: "export-requested: " + refused(plan, refusal)})
	}
	return err
}

// refused describes a refused request for the audit log. The faults, which are on the lines
// after the first, are left out because they may quote it.
func refused(p *report.Plan, refusal error) string {
	message, _, _ := strings.Cut(refusal.Error(), "\n")
	if p.Report == nil {
		return message
	}
	return fmt.Sprintf("%s: report=%s unmasked=%t", message, p.Report.Code, p.Reveal)
}
