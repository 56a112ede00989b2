package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func needSomeWrite(p *auth.Principal) error {
	if p.CanSomewhere(auth.Write) {
		return nil
	}
	return model.RefuseRequest(model.Forbidden, "%s has no write grant; ask an administrator for one", p.Name)
}

// may reports whether p may do action in every namespace that an import names.
// Until those are known, or if some rows lie outside them, the import is its
// operator's alone.
func (s *Service) may(ctx context.Context, p *auth.Principal, action auth.Action, imp *store.Import) (bool, error) {
	if p.CanEverywhere(action) {
		return true, nil
	}
	if !imp.Scoped && imp.Actor.Name != p.Name {
		return false, nil
	}
	members, err := s.Store.Members(ctx, imp)
	outside := func(m store.Member) bool { return m.Named && !p.Can(action, m.App, m.Env) }
	return err == nil && !slices.ContainsFunc(members, outside), err
}

// importFor returns an import if the caller may do action on it. One that the
// caller may not read looks like one that does not exist.
func (s *Service) importFor(ctx context.Context, call *httpapi.Call, action auth.Action, id string) (*store.Import, error) {
	notFound := httpapi.Errorf(events.CodeNotFound, "there is no import %.40q that %s may see; `sluice imports` lists them", id, call.Name)
	imp, err := s.Store.Import(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notFound
	} else if err != nil {
		return nil, err
	}
	if ok, err := s.may(ctx, call.Principal, action, imp); ok || err != nil {
		return imp, err
	}
	if ok, err := s.may(ctx, call.Principal, auth.Read, imp); err != nil {
		return nil, err
	} else if !ok {
		return nil, httpapi.Refuse(notFound, model.AuditRecord{Detail: "the import is hidden, for want of a read grant"})
	}
	return nil, httpapi.Errorf(events.CodeForbidden, "%s needs a %s grant on every namespace of this import", call.Name, action)
}
