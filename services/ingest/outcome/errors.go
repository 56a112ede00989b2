package outcome

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// Errors visits an import's errors that match a query, from a position on, until visit returns false.
// In their positions, Piece counts the failed pieces and Row the errors within one.
func (r Reader) Errors(
	ctx context.Context, caller Caller, imp *model.Import, from Position, query string, visit func(events.RowError, Position) bool,
) error {
	offer := func(piece int, all []events.RowError) (more bool) {
		for i, e := range view.ShownErrors(all, caller.Language) {
			wanted := (piece != from.Piece || i >= from.Row) && matches(withoutHiddenNames(caller, imp, e), query)
			if wanted && !visit(e, Position{Piece: piece, Row: i}) {
				return false
			}
		}
		return true
	}
	if imp.Plan == "" || (imp.Counts.Failed == 0 && len(imp.Errors) == 0) {
		offer(0, imp.Errors)
		return nil
	}
	rows, err := r.Open(ctx, imp)
	if err != nil {
		return err
	}
	pieces := rows.failedPieces()
	for i := max(from.Piece, 0); i < len(pieces); i++ {
		var all []events.RowError
		err := rows.Groups(ctx, pieces[i], func(g *plan.Group) error {
			for i := range g.Rows {
				all = append(all, view.RowErrors(g.Namespace.Name, &g.Rows[i])...)
			}
			return nil
		})
		if err != nil || !offer(i, all) {
			return err
		}
	}
	return nil
}

func matches(e events.RowError, query string) bool {
	text := e.Sheet + "\n" + e.App + "/" + e.Env + " " + e.Key + "\n" + e.Message
	return query == strconv.Itoa(e.Row) || model.Contains(text, strings.ToLower(query))
}

// ShowErrors fits an import's errors to a caller, in place. It hides the names of rows
// that are not theirs to see, and says who made each conflicting change, when, and to what.
func (r Reader) ShowErrors(ctx context.Context, caller Caller, imp *model.Import, all []events.RowError) error {
	conflicts := map[model.Name]map[string]*events.RowError{}
	for i := range all {
		e := &all[i]
		*e = withoutHiddenNames(caller, imp, *e)
		if name := (model.Name{App: e.App, Env: e.Env}); e.Code == "version_conflict" && e.Key != "" && caller.Can(auth.Read, e.App, e.Env) {
			if conflicts[name] == nil {
				conflicts[name] = map[string]*events.RowError{}
			}
			conflicts[name][e.Key] = e
		}
	}
	for name, byKey := range conflicts {
		if err := r.explainConflicts(ctx, name, byKey, caller.Language); err != nil {
			return err
		}
	}
	return nil
}

func withoutHiddenNames(caller Caller, imp *model.Import, e events.RowError) events.RowError {
	if !caller.Can(auth.Read, e.App, e.Env) && !imp.IsOwn(caller.Name) {
		e.App, e.Env, e.Key = "", "", ""
	}
	return e
}

// explainConflicts looks values up when they are shown, and never keeps one in an import's record, because its key may become a secret.
func (r Reader) explainConflicts(
	ctx context.Context, name model.Name, byKey map[string]*events.RowError, language catalog.Language,
) error {
	ns, err := r.Store.Latest(ctx, name)
	if err != nil || ns.Revision == 0 {
		return err
	}
	keys := slices.Sorted(maps.Keys(byKey))
	later := map[string]model.PublishedItem{}
	err = r.Store.LookupEach(ctx, ns, keys, func(at int, newest *model.PublishedItem) bool {
		if newest != nil && strconv.FormatInt(newest.Version, 10) == byKey[keys[at]].Params["stored"] {
			later[keys[at]] = *newest
		}
		return true
	})
	for key, newest := range later {
		explainConflict(byKey[key], &newest, r.hadValue(ctx, ns, byKey[key].Params["version"], &newest), language)
	}
	return err
}

// hadValue reports whether a public item is known to have had its value at an earlier version too.
func (r Reader) hadValue(ctx context.Context, ns model.Namespace, version string, item *model.PublishedItem) bool {
	revision, _ := strconv.ParseInt(version, 10, 64) // the plan wrote it
	if revision <= 0 || item.Deleted || item.Secret {
		return false
	}
	earlier, err := r.Store.Lookup(ctx, ns.At(revision), item.Key)
	return err == nil && earlier != nil && earlier.Live() && !earlier.Secret && earlier.Value == item.Value
}

func explainConflict(e *events.RowError, newest *model.PublishedItem, sameValue bool, language catalog.Language) {
	who, when := newest.Operator, newest.CreatedAt.UTC().Format(time.RFC3339)
	e.Params["operator"], e.Params["time"], e.Params["importId"] = who, when, newest.ImportID
	switch {
	case sameValue:
		e.Params["change"] = "attributes"
		e.Message = language.Sayf("version_conflict.attributes",
			"{who} changed its description or flags at {time}, and not its value; to overwrite that, use --force", "who", who, "time", when)
	case newest.Deleted:
		e.Params["change"] = "deleted"
		e.Message = language.Sayf("version_conflict.deleted", "{who} deleted it at {time}; to overwrite that, use --force",
			"who", who, "time", when)
	case newest.Secret:
		e.Params["change"] = "secret"
		e.Message = language.Sayf("version_conflict.secret", "{who} changed this secret at {time}; to overwrite that, use --force",
			"who", who, "time", when)
	default:
		value := fmt.Sprintf("%.200s", newest.Value)
		if value != newest.Value {
			value += "…"
		}
		e.Params["change"], e.Params["value"] = "value", value
		e.Message = language.Sayf("version_conflict.set", "{who} set it to {value} at {time}; to overwrite that, use --force",
			"who", who, "value", strconv.Quote(value), "time", when)
	}
}
