package api

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest"
	"github.com/sluice/sluice/services/ingest/outcome"
)

// need is call.Need for a namespace that is not in the route's path, and so must be given to the audit log.
func need(call *httpapi.Call, action auth.Action, name model.Name) error {
	if err := call.Need(action, name); err != nil {
		return httpapi.Audited(err, model.AuditRecord{Name: name})
	}
	return nil
}

// needPropose refuses a caller who may not even propose in a namespace. It names the write grant, which includes that one.
func needPropose(call *httpapi.Call, name model.Name) error {
	if call.Can(auth.Propose, name.App, name.Env) {
		return nil
	}
	return need(call, auth.Write, name)
}

// needGate refuses at once a caller whom the gate would bar from some of an import's namespaces.
func (r routes) needGate(ctx context.Context, call *httpapi.Call, imp *model.Import) error {
	members, err := r.Store.Members(ctx, imp)
	if err != nil {
		return err
	}
	gate, err := r.Gate(ctx, r.Policy(), call.Principal, model.Named(members))
	if err == nil && len(gate.Barred) > 0 {
		return httpapi.Audited(ingest.Barred(call.Name, gate.Barred[0]), model.AuditRecord{Name: gate.Barred[0]})
	}
	return err
}

// may reports whether an import is open to p, and p may do action in every namespace that it names.
func (r routes) may(ctx context.Context, p *auth.Principal, action auth.Action, imp *model.Import) (bool, error) {
	if p.CanEverywhere(action) {
		return true, nil
	}
	if !imp.OpenTo(p.Name) {
		return false, nil
	}
	members, err := r.Store.Members(ctx, imp)
	outside := func(m model.Member) bool { return m.Named && !p.Can(action, m.App, m.Env) }
	return err == nil && !slices.ContainsFunc(members, outside), err
}

// isApprover reports whether an import has been proposed, and p may approve in all of its protected namespaces.
func (r routes) isApprover(ctx context.Context, p *auth.Principal, imp *model.Import) (bool, error) {
	if imp.Proposal == nil {
		return false, nil
	}
	protected, err := r.Store.Protected(ctx, imp)
	return len(protected) > 0 && policy.Gate{Protected: protected}.Admits(p), err
}

// importFor returns an import if the caller may do action on it. One that the
// caller may not read looks like one that does not exist.
func (r routes) importFor(ctx context.Context, call *httpapi.Call, action auth.Action, id string) (*model.Import, error) {
	imp, err := r.visibleImport(ctx, call, id)
	if err != nil {
		return nil, err
	}
	return imp, r.needAll(ctx, call, action, imp)
}

// needAll refuses a caller who may not do action in every namespace of an import.
func (r routes) needAll(ctx context.Context, call *httpapi.Call, action auth.Action, imp *model.Import) error {
	if ok, err := r.may(ctx, call.Principal, action, imp); ok || err != nil {
		return err
	}
	if action == auth.Propose {
		action = auth.Write // which includes it, and is what most callers lack
	}
	return model.Refuse(events.CodeForbidden, "no_grant.import",
		"{who} needs a {grant} grant on every namespace of this import", "who", call.Name, "grant", action)
}

// visibleImport returns an import whose record the caller may see. An approver may lack a grant on some of its values.
func (r routes) visibleImport(ctx context.Context, call *httpapi.Call, id string) (*model.Import, error) {
	notFound := model.NoSuchImport(id, call.Name)
	imp, err := r.Store.Import(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notFound
	} else if err != nil {
		return nil, err
	}
	if ok, err := r.may(ctx, call.Principal, auth.Read, imp); ok || err != nil {
		return imp, err
	}
	if ok, err := r.isApprover(ctx, call.Principal, imp); ok || err != nil {
		return imp, err
	}
	return nil, httpapi.Audited(notFound, model.AuditRecord{Detail: "the import is hidden, for want of a read grant"})
}

// needSource refuses a caller who may not read the namespace that an import's rows were copied from.
func needSource(call *httpapi.Call, imp *model.Import) error {
	if from := imp.PromotedFrom(); from != nil {
		return need(call, auth.Read, *from)
	}
	return nil
}

// needRows refuses a caller who may see an import, but not all of its unapplied rows.
func needRows(call *httpapi.Call, imp *model.Import) error {
	if !imp.Scoped && !imp.IsOwn(call.Name) && !call.CanEverywhere(auth.Read) {
		return model.Refuse(events.CodeForbidden, "no_grant.stray_rows",
			"some of this import's rows have no readable app or env, so its unapplied rows are for {who} to correct",
			"who", imp.AuthorName())
	}
	return needSource(call, imp)
}

// checkApply refuses a preview whose publishing would show the caller, or everyone, what they may not see.
func (r routes) checkApply(ctx context.Context, call *httpapi.Call, imp *model.Import) error {
	if err := needSource(call, imp); err != nil {
		return err
	}
	if imp.Status != events.Previewed || (imp.PromotedFrom() == nil && call.CanEverywhere(auth.Reveal)) {
		return nil
	}
	o, err := r.Outcomes.Open(ctx, imp)
	if err != nil {
		return planGone(err)
	}
	for piece := range o.Batches {
		err := o.Groups(ctx, piece, func(g *plan.Group) error {
			name := g.Namespace.Name
			at := slices.IndexFunc(g.Rows, func(row plan.Row) bool { return row.MakesPublic() })
			if at >= 0 && !call.Can(auth.Reveal, name.App, name.Env) {
				return model.Refuse(events.CodeForbidden, "no_grant.make_public",
					"this preview makes the secret {namespace} {key} public, so applying it needs "+
						"the reveal grant there; ask someone who has it", "namespace", name, "key", g.Rows[at].Key)
			}
			secretAtSource, err := r.Outcomes.SecretAtSource(ctx, imp, outcome.KeysOf(g.Rows))
			if len(secretAtSource) > 0 {
				return model.ErrStale
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
