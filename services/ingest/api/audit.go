package api

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/auditlog"
	"github.com/sluice/sluice/pkg/events"
)

type auditInput struct {
	httpapi.Paging
	Period
	Principal string `query:"principal"`
	Action    string `query:"action"`
	App       string `query:"app" doc:"A pattern, in which * stands for any text"`
	Env       string `query:"env" doc:"The same, for envs"`
	Key       string `query:"key"`
}

func (r routes) listAudit(ctx context.Context, call *httpapi.Call, in *auditInput) (*httpapi.Body[events.Page[events.AuditRecord]], error) {
	if err := in.permit(call); err != nil {
		return nil, err
	}
	filter, err := in.filter(call.Principal)
	if err != nil {
		return nil, err
	}
	entries, err := auditlog.Entries(ctx, r.Store, filter, in.Limit+1)
	page := httpapi.NewPage[events.AuditRecord]()
	entries, page.NextCursor = httpapi.CutPage(entries, in.Limit, func(e model.AuditEntry) any {
		return auditlog.Position{UnixMilli: e.Time.UnixMilli(), ID: e.ID}
	})
	for _, e := range entries {
		page.Items = append(page.Items, events.AuditRecord{
			Time: e.Time, Principal: e.Actor.Name, Action: string(e.Action), App: e.Name.App, Env: e.Name.Env, Key: e.Key,
			Revision: e.Revision, Ref: e.Ref, Detail: e.Detail,
		})
	}
	return httpapi.Reply(page, err)
}

// permit refuses a caller who could see none of the records asked for. An empty list would say that nothing happened.
func (in *auditInput) permit(call *httpapi.Call) error {
	if !call.CanSomewhere(auth.Audit) {
		return model.Refuse(events.CodeForbidden, "no_grant.audit", "{who} has no audit grant; ask an administrator for one",
			"who", call.Name)
	}
	if in.App == "" || in.Env == "" || strings.Contains(in.App+in.Env, "*") {
		return nil
	}
	return need(call, auth.Audit, httpapi.NamespacePath{App: in.App, Env: in.Env}.Name())
}

func (in *auditInput) filter(p *auth.Principal) (auditlog.Filter, error) {
	since, until, faults := in.parse()
	filter := auditlog.Filter{
		Audience: store.Audience{Readable: p.Patterns(auth.Audit)},
		Since:    since, Until: until,
		Principal: in.Principal, Key: strings.TrimSpace(in.Key), Action: model.AuditAction(in.Action),
	}
	if in.App != "" || in.Env != "" {
		const longest = 256 // no name is longer, and SQLite refuses a very long pattern
		filter.Namespace = model.Choice(model.Cut(in.App, longest), model.Cut(in.Env, longest))
	}
	if filter.Action != "" && !slices.Contains(model.AuditActions, filter.Action) {
		faults = append(faults, model.Say("one_of", "must be one of {choices}", "choices", model.AuditActionNames()).In("action"))
	}
	if err := model.InvalidRequest(faults...); err != nil {
		return filter, err
	}
	err := httpapi.ReadCursor(in.Cursor, &filter.Before)
	return filter, err
}
