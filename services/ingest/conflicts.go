package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// showErrors fits an import's errors to a caller, in place. It hides the names of rows
// that are not theirs to see, and says who made each conflicting change, when, and to what.
func (s *Service) showErrors(ctx context.Context, p *auth.Principal, imp *store.Import, all []events.RowError) error {
	conflicts := map[model.Name]map[string]*events.RowError{}
	for i := range all {
		e := &all[i]
		name := model.Name{App: e.App, Env: e.Env}
		switch {
		case !p.Can(auth.Read, e.App, e.Env):
			if !imp.IsOwn(p.Name) {
				e.App, e.Env, e.Key = "", "", ""
			}
		case e.Code == "version_conflict":
			if conflicts[name] == nil {
				conflicts[name] = map[string]*events.RowError{}
			}
			conflicts[name][e.Key] = e
		}
	}
	for name, byKey := range conflicts {
		if err := s.explainConflicts(ctx, name, byKey); err != nil {
			return err
		}
	}
	return nil
}

// explainConflicts looks values up when they are shown, and never keeps one in an import's record, because its key may become a secret.
func (s *Service) explainConflicts(ctx context.Context, name model.Name, byKey map[string]*events.RowError) error {
	found, err := s.Store.Counters(ctx, []model.Name{name})
	if err != nil || found[name].Revision == 0 {
		return err
	}
	keys := slices.Sorted(maps.Keys(byKey))
	return s.Store.LookupEach(ctx, found[name], keys, func(at int, newest *model.PublishedItem) bool {
		if e := byKey[keys[at]]; newest != nil && strconv.FormatInt(newest.Version, 10) == e.Params["stored"] {
			explainConflict(e, newest)
		}
		return true
	})
}

func explainConflict(e *events.RowError, newest *model.PublishedItem) {
	who, when := newest.Operator, newest.CreatedAt.UTC().Format(time.RFC3339)
	e.Params["operator"], e.Params["time"], e.Params["importId"] = who, when, newest.ImportID
	switch {
	case newest.Deleted:
		e.Message = fmt.Sprintf("%s deleted it at %s; to overwrite that, use --force", who, when)
	case newest.Secret:
		e.Message = fmt.Sprintf("%s changed this secret at %s; to overwrite that, use --force", who, when)
	default:
		value := fmt.Sprintf("%.200s", newest.Value)
		if value != newest.Value {
			value += "…"
		}
		e.Params["value"] = value
		e.Message = fmt.Sprintf("%s set it to %q at %s; to overwrite that, use --force", who, value, when)
	}
}
