package exporter

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/reports"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/report"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// A task's file is withdrawn for as long as its operator could not make it again. What it needed is
// noted while it is written, and compared with the grants of the moment whenever it is offered or asked for.

// cover notes the namespaces that a page of a built-in report draws on.
func (s *Service) cover(ctx context.Context, j *job, page *table.Page) error {
	if j.Report.Build == nil || j.id == "" {
		return nil
	}
	if j.Report.Code == importsCode {
		return s.coverImports(ctx, j, page)
	}
	app, env := j.Column("app"), j.Column("env")
	var last model.Name
	for row := range page.Rows() {
		if last.App != string(page.Cell(row, app)) || last.Env != string(page.Cell(row, env)) {
			last = model.Name{App: string(page.Cell(row, app)), Env: string(page.Cell(row, env))}
			j.covered[last] = true
		}
	}
	return nil
}

func (s *Service) coverImports(ctx context.Context, j *job, page *table.Page) (err error) {
	seqs, column := make([]int64, page.Rows()), j.Column("seq")
	for row := range seqs {
		if seqs[row], err = strconv.ParseInt(string(page.Cell(row, column)), 10, 64); err != nil {
			return err
		}
	}
	names, err := reports.NeededToSee(ctx, s.Store, j.Caller.Name, seqs)
	for _, name := range names {
		j.covered[name] = true
	}
	return err
}

// needs is what a job's finished file needed.
func (j *job) needs() tasks.Needs {
	return tasks.Needs{
		Unmasked: j.Unmasks(), Limits: j.Limits(),
		Covered: slices.SortedFunc(maps.Keys(j.covered), model.Name.Compare), Revealed: j.viewer.Revealed(),
	}
}

// withdrawn says why a task's file may not be downloaded, or returns nil if it may.
func (s *Service) withdrawn(ctx context.Context, task *tasks.Task) (*model.Message, error) {
	operator := s.Principals.ByActor(task.Actor)
	if operator.Admin {
		return nil, nil
	}
	var lost *model.Message
	needs, err := s.tasks.Needs(ctx, task.Blob)
	if errors.Is(err, store.ErrNotFound) {
		lost, err = s.lostByRequest(ctx, task, operator)
	} else if err == nil {
		lost = lostGrant(s.catalog.Load().Registry, task.ReportCode, operator, needs)
	}
	if lost == nil {
		return nil, err
	}
	return new(model.Say("file_withdrawn",
		"the file is withdrawn, because {who} no longer has {grant}; export again, or ask an administrator for the grant",
		"who", operator.Name, "grant", *lost)), nil
}

// lostGrant names a grant that a file needed and p lacks, or returns nil.
func lostGrant(registry *report.Registry, code string, p *auth.Principal, needs *tasks.Needs) *model.Message {
	grant, granted := p.Export(code)
	// A report that is no longer defined was not a built-in one.
	var action auth.Action
	if r := registry.Report(code); r != nil {
		action = r.Grant
	}
	switch {
	case action == "" && !granted:
		return new(model.Say("grant.export", "an export grant for {report}", "report", code))
	case needs.Unmasked && !grant.Reveal:
		return new(model.Say("grant.unmask", "the reveal grant for {report}", "report", code))
	}
	for _, field := range slices.Sorted(maps.Keys(grant.Scope)) {
		if !registry.Within(code, needs.Limits, field, grant.Scope[field]) {
			return new(model.Say("grant.scope", "an export grant whose scope on {scope} covers its rows", "scope", field))
		}
	}
	return cmp.Or(lostOn(p, action, needs.Covered), lostOn(p, auth.Reveal, needs.Revealed))
}

func lostOn(p *auth.Principal, action auth.Action, names []model.Name) *model.Message {
	if p.CanEverywhere(action) {
		return nil
	}
	for _, name := range names {
		everywhere := name == (model.Name{})
		if everywhere {
			name = model.Name{App: "*", Env: "*"}
		}
		if everywhere || !p.Can(action, name.App, name.Env) {
			return new(model.Say("grant.namespace", "the {grant} grant on {namespace}", "grant", action, "namespace", name))
		}
	}
	return nil
}

// lostByRequest is lostGrant for a file of format 1, of which only the request is known. No migration can
// give it needs, because those depend on the grants and report definitions of when it was made.
func (s *Service) lostByRequest(ctx context.Context, task *tasks.Task, p *auth.Principal) (*model.Message, error) {
	request, err := s.tasks.Request(ctx, task.Seq)
	if err != nil {
		return nil, err
	}
	plan, err := s.catalog.Load().Check(request, p, func(string) error { return nil })
	_, granted := p.Export(task.ReportCode)
	if forbidden(err) || (plan.Report == nil && !granted) {
		return new(model.Say("grant.of_request", "the grants that its request needs")), nil
	}
	return nil, nil
}

// forbidden reports whether a request's check failed for want of a grant.
func forbidden(err error) bool {
	refusal, ok := errors.AsType[*model.Refusal](err)
	return ok && refusal.Code == events.CodeForbidden
}
