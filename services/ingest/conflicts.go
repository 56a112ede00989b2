package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// showErrors fits an import's errors to a caller, in place. It hides the names of rows
// that are not theirs to see, and says who made each conflicting change, when, and to what.
func (s *Service) showErrors(ctx context.Context, call *httpapi.Call, imp *store.Import, all []events.RowError) error {
	conflicts := map[model.Name]map[string]*events.RowError{}
	for i := range all {
		e := &all[i]
		*e = withoutHiddenNames(call, imp, *e)
		if name := (model.Name{App: e.App, Env: e.Env}); e.Code == "version_conflict" && e.Key != "" && call.Can(auth.Read, e.App, e.Env) {
			if conflicts[name] == nil {
				conflicts[name] = map[string]*events.RowError{}
			}
			conflicts[name][e.Key] = e
		}
	}
	for name, byKey := range conflicts {
		if err := s.explainConflicts(ctx, name, byKey, call.Language()); err != nil {
			return err
		}
	}
	return nil
}

func withoutHiddenNames(call *httpapi.Call, imp *store.Import, e events.RowError) events.RowError {
	if !call.Can(auth.Read, e.App, e.Env) && !imp.IsOwn(call.Name) {
		e.App, e.Env, e.Key = "", "", ""
	}
	return e
}

// explainConflicts looks values up when they are shown, and never keeps one in an import's record, because its key may become a secret.
func (s *Service) explainConflicts(
	ctx context.Context, name model.Name, byKey map[string]*events.RowError, language catalog.Language,
) error {
	found, err := s.Store.Counters(ctx, []model.Name{name})
	if err != nil || found[name].Revision == 0 {
		return err
	}
	keys := slices.Sorted(maps.Keys(byKey))
	return s.Store.LookupEach(ctx, found[name], keys, func(at int, newest *model.PublishedItem) bool {
		if e := byKey[keys[at]]; newest != nil && strconv.FormatInt(newest.Version, 10) == e.Params["stored"] {
			explainConflict(e, newest, language)
		}
		return true
	})
}

func explainConflict(e *events.RowError, newest *model.PublishedItem, language catalog.Language) {
	who, when := newest.Operator, newest.CreatedAt.UTC().Format(time.RFC3339)
	e.Params["operator"], e.Params["time"], e.Params["importId"] = who, when, newest.ImportID
	switch {
	case newest.Deleted:
		e.Message = language.Sayf("version_conflict.deleted", "%s deleted it at %s; to overwrite that, use --force", who, when)
	case newest.Secret:
		e.Message = language.Sayf("version_conflict.secret", "%s changed this secret at %s; to overwrite that, use --force", who, when)
	default:
		value := fmt.Sprintf("%.200s", newest.Value)
		if value != newest.Value {
			value += "…"
		}
		e.Params["value"] = value
		e.Message = language.Sayf("version_conflict.set", "%s set it to %q at %s; to overwrite that, use --force", who, value, when)
	}
}
