package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// A rollout's changes lie apart from the versions, so nothing that reads those can see them. A namespace's row names the
// steps that are under way in it. So the statement that reads counters reads those too, at the same instant, and a step or
// an abort needs neither a revision nor the namespace's lock.

// StepID names one step of a rollout.
type StepID struct {
	ImportID string
	Step     int
}

// Steps is a namespace's column overlays: IMPORT.STEP for each of its rollouts, with commas between them.
type Steps string

// List returns the steps.
func (s Steps) List() (steps []StepID) {
	for _, text := range model.SplitList(string(s)) {
		id, number, _ := strings.Cut(text, ".")
		step, _ := strconv.Atoi(number) // with wrote it
		steps = append(steps, StepID{id, step})
	}
	return steps
}

// with returns the steps once a rollout is at another, or with step 0 has ended.
func (s Steps) with(moved StepID) Steps {
	texts := slices.DeleteFunc(model.SplitList(string(s)), func(text string) bool { return strings.HasPrefix(text, moved.ImportID) })
	if moved.Step > 0 {
		texts = append(texts, fmt.Sprintf("%s.%d", moved.ImportID, moved.Step))
	}
	return Steps(strings.Join(texts, ","))
}

// Overlaid is a namespace with the steps that are under way in it. Of its Overlay, it has only the Moves.
type Overlaid struct {
	model.Namespace
	Steps Steps
}

const selectOverlaid = "SELECT id, app, env, revision, overlay_moves, COALESCE(overlays, '') FROM namespaces "

func overlaidFields(o *Overlaid) []any {
	return append(NamespaceFields(&o.Namespace), &o.Overlay.Moves, (*string)(&o.Steps))
}

// CountersWithSteps is Counters for a reader. It includes the namespaces that only rollouts have given anything.
func (s *Store) CountersWithSteps(ctx context.Context, names []model.Name) ([]Overlaid, error) {
	q := db.SQL(selectOverlaid + "WHERE (revision > 0 OR overlay_moves > 0) AND ").Then(amongNames(names))
	return db.List(ctx, s.DB.Conn, overlaidFields, q.Text(), q.Args...)
}

// RolloutsIn returns the ids of the rollouts that are under way in a namespace.
func (s *Store) RolloutsIn(ctx context.Context, name model.Name) (ids []string, err error) {
	steps, err := db.Value[string](ctx, s.DB.Conn, "SELECT COALESCE(overlays, '') FROM namespaces WHERE app = ? AND env = ?", name.App, name.Env)
	for _, step := range Steps(steps).List() {
		ids = append(ids, step.ImportID)
	}
	return ids, err
}

// Cohort returns whom a step includes.
func (s *Store) Cohort(ctx context.Context, step StepID) (*model.Cohort, error) {
	return db.One(ctx, s.DB.Conn, func(c *model.Cohort) []any { return []any{db.JSON(c)} },
		"SELECT cohort FROM rollout_steps WHERE import_id = ? AND step = ?", step.ImportID, step.Step)
}

// RolloutNamespaces returns the namespaces that a rollout changes, in id order.
func (s *Store) RolloutNamespaces(ctx context.Context, importID string) ([]model.Namespace, error) {
	return rolloutNamespaces(ctx, s.DB.Conn, importID)
}

func rolloutNamespaces(ctx context.Context, c db.Conn, importID string) ([]model.Namespace, error) {
	return db.List(ctx, c, NamespaceFields, `SELECT n.id, n.app, n.env, n.revision
		FROM (SELECT DISTINCT ns FROM rollout_versions WHERE import_id = ?) r {then} namespaces n ON n.id = r.ns ORDER BY n.id`, importID)
}

// RolloutItems returns what a rollout changes in a namespace, tombstones included, in key order.
func (s *Store) RolloutItems(ctx context.Context, importID string, namespace int64) ([]*model.PublishedItem, error) {
	found, err := db.List(ctx, s.DB.Conn, s.itemFields,
		"SELECT "+itemColumns+" FROM rollout_versions v WHERE import_id = ? AND ns = ? ORDER BY k", importID, namespace)
	if err != nil {
		return nil, err
	}
	// The steps are the first to be cleared away, so with one left, nothing else was missing.
	if _, err := s.Cohort(ctx, StepID{importID, 1}); errors.Is(err, ErrNotFound) {
		return nil, model.Unavailable(errors.New("the rollout has ended meanwhile"))
	} else if err != nil {
		return nil, err
	}
	items := make([]*model.PublishedItem, len(found))
	for i, item := range found {
		items[i] = &model.PublishedItem{Item: item, ImportID: importID}
	}
	return items, nil
}

// StageOverlay writes some of a leased import's changes, unseen until its rollout starts. The first call removes those of earlier attempts.
func (s *Store) StageOverlay(ctx context.Context, l Lease, first bool, changes []model.Staged) error {
	return s.write(ctx, "stage_overlay", func(t *tx) error {
		imp, err := t.guardLease(ctx, l, events.PhasePlanning)
		if err == nil && first {
			err = t.Exec(ctx, "DELETE FROM rollout_versions WHERE import_id = ?", imp.ID)
		}
		if err != nil {
			return err
		}
		rows := make([][]any, len(changes))
		for i := range changes {
			r := &changes[i]
			value, sealed, err := t.storedValue(r)
			if err != nil {
				return err
			}
			rows[i] = []any{
				imp.ID, r.NamespaceID, r.Key, r.Version, value, r.Description, r.HotReload, r.Secret, r.Deleted, sealed,
				int64(r.Form), string(r.Position),
			}
		}
		const table = "rollout_versions (import_id, ns, k, rev, value, description, hot_reload, secret, deleted, sealed, form, place)"
		return t.InsertRows(ctx, table, "("+db.Marks("?", 12)+")", rows)
	})
}

// moveOverlays puts a guarded import's rollout at a step in all of its namespaces, or with step 0 takes it off them.
func (t *tx) moveOverlays(ctx context.Context, imp *model.Import, step int) ([]model.Namespace, error) {
	namespaces, err := rolloutNamespaces(ctx, t.Conn, imp.ID)
	if err != nil {
		return nil, err
	}
	locked, err := db.List(ctx, t.Conn, overlaidFields,
		selectOverlaid+"{by id} WHERE id IN ("+db.Numbers(idsOf(namespaces))+") ORDER BY id {for update}")
	if err != nil {
		return nil, err
	}
	alike := map[Steps][]int64{}
	for _, ns := range locked {
		steps := ns.Steps.with(StepID{imp.ID, step})
		alike[steps] = append(alike[steps], ns.ID)
	}
	for steps, ids := range alike {
		err := t.Exec(ctx, "UPDATE namespaces {by id} SET overlays = NULLIF(?, ''), overlay_moves = overlay_moves + 1 "+
			"WHERE id IN ("+db.Numbers(ids)+")", string(steps))
		if err != nil {
			return nil, err
		}
	}
	return namespaces, nil
}
