package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func needSomeWrite(p *auth.Principal) error {
	if p.CanSomewhere(auth.Write) {
		return nil
	}
	return httpapi.Errorf(events.CodeForbidden, "%s has no write grant; ask an administrator for one", p.Name)
}

// may reports whether p may do action in every namespace that an import names.
// Until those are known, or if some rows lie outside them, the import is its
// operator's alone.
func (s *Service) may(ctx context.Context, p *auth.Principal, action auth.Action, imp *store.Import) (bool, error) {
	if p.CanEverywhere(action) {
		return true, nil
	}
	if !imp.Scoped && imp.Operator != p.Name {
		return false, nil
	}
	members, err := s.Store.Members(ctx, imp)
	return err == nil && !slices.ContainsFunc(members, func(m store.Member) bool { return m.Named && !p.Can(action, m.App, m.Env) }), err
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
		return nil, notFound
	}
	return nil, httpapi.Errorf(events.CodeForbidden, "%s needs a %s grant on every namespace of this import", call.Name, action)
}

// readAction is the grant that a read needs.
func readAction(reveal bool) auth.Action {
	if reveal {
		return auth.Reveal
	}
	return auth.Read
}

// show returns an item as the API shows it. Every value leaves the service through here or the fix-it workbook.
func show(item *store.Item, importID string, hide bool) events.Item {
	shown := events.Item{
		Key: item.Key, Deleted: item.Deleted, Masked: hide && !item.Deleted, Description: item.Description,
		HotReload: item.HotReload, Secret: item.Secret, Version: item.Version, ImportID: importID,
	}
	if !hide && !item.Deleted {
		shown.Value = new(item.Value)
	}
	return shown
}

// secretNow returns which of keys are secrets at the published revision. A key
// that was made secret later is masked in its past too, since the value is often the same.
func (s *Service) secretNow(ctx context.Context, name store.Name, keys []string) (map[string]bool, error) {
	secret := map[string]bool{}
	ns, err := s.Store.Namespace(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return secret, nil
	} else if err != nil {
		return nil, err
	}
	stored, err := s.Store.Match(ctx, *ns, keys)
	for _, item := range stored {
		if item.Secret {
			secret[item.Key] = true
		}
	}
	return secret, err
}

// maskIfSecretNow masks those of a namespace's items, given in key order, whose key is now a secret.
func (s *Service) maskIfSecretNow(ctx context.Context, name store.Name, items []*events.Item) error {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	secret, err := s.secretNow(ctx, name, slices.Compact(keys))
	for _, item := range items {
		if secret[item.Key] && !item.Deleted {
			item.Value, item.Masked = nil, true
		}
	}
	return err
}
