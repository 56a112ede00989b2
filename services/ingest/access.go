package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func needSomeWrite(p *auth.Principal) error {
	if p.CanSomewhere(auth.Propose) {
		return nil
	}
	return model.RefuseRequest(model.Forbidden, "no_grant.write", "%s has no write grant; ask an administrator for one", p.Name)
}

// needPropose refuses a caller who may not even propose in a namespace. It names the write grant, which includes that one.
func needPropose(call *httpapi.Call, name model.Name) error {
	if call.Can(auth.Propose, name.App, name.Env) {
		return nil
	}
	return need(call, auth.Write, name)
}

// needGate refuses at once a caller whom the gate would bar from some of an import's namespaces.
func (s *Service) needGate(ctx context.Context, call *httpapi.Call, imp *store.Import) error {
	members, err := s.Store.Members(ctx, imp)
	if gate := s.Policy().Gate(call.Principal, named(members)); len(gate.Barred) > 0 {
		return httpapi.Refuse(barred(call.Name, gate.Barred[0]), model.AuditRecord{Name: gate.Barred[0]})
	}
	return err
}

// may reports whether an import is open to p, and p may do action in every namespace that it names.
func (s *Service) may(ctx context.Context, p *auth.Principal, action auth.Action, imp *store.Import) (bool, error) {
	if p.CanEverywhere(action) {
		return true, nil
	}
	if !imp.OpenTo(p.Name) {
		return false, nil
	}
	members, err := s.Store.Members(ctx, imp)
	outside := func(m store.Member) bool { return m.Named && !p.Can(action, m.App, m.Env) }
	return err == nil && !slices.ContainsFunc(members, outside), err
}

// isApprover reports whether an import has been proposed, and p may approve in all of its protected namespaces.
func (s *Service) isApprover(ctx context.Context, p *auth.Principal, imp *store.Import) (bool, error) {
	if imp.Proposal == nil {
		return false, nil
	}
	protected, err := s.Store.Protected(ctx, imp)
	return len(protected) > 0 && policy.Gate{Protected: protected}.Admits(p), err
}

// importFor returns an import if the caller may do action on it. One that the
// caller may not read looks like one that does not exist.
func (s *Service) importFor(ctx context.Context, call *httpapi.Call, action auth.Action, id string) (*store.Import, error) {
	imp, err := s.visibleImport(ctx, call, id)
	if err != nil {
		return nil, err
	}
	return imp, s.needAll(ctx, call, action, imp)
}

// needAll refuses a caller who may not do action in every namespace of an import.
func (s *Service) needAll(ctx context.Context, call *httpapi.Call, action auth.Action, imp *store.Import) error {
	if ok, err := s.may(ctx, call.Principal, action, imp); ok || err != nil {
		return err
	}
	if action == auth.Propose {
		action = auth.Write // which includes it, and is what most callers lack
	}
	return httpapi.Errorf(events.CodeForbidden, "no_grant.import",
		"%s needs a %s grant on every namespace of this import", call.Name, action)
}

// visibleImport returns an import whose record the caller may see. An approver may lack a grant on some of its values.
func (s *Service) visibleImport(ctx context.Context, call *httpapi.Call, id string) (*store.Import, error) {
	notFound := httpapi.Errorf(events.CodeNotFound, "no_import",
		"there is no import %.40q that %s may see; `sluice imports` lists them", id, call.Name)
	imp, err := s.Store.Import(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notFound
	} else if err != nil {
		return nil, err
	}
	if ok, err := s.may(ctx, call.Principal, auth.Read, imp); ok || err != nil {
		return imp, err
	}
	if ok, err := s.isApprover(ctx, call.Principal, imp); ok || err != nil {
		return imp, err
	}
	return nil, httpapi.Refuse(notFound, model.AuditRecord{Detail: "the import is hidden, for want of a read grant"})
}
