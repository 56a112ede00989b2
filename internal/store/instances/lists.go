package instances

import (
	"context"
	"database/sql"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// Listed is an instance in a list.
type Listed struct {
	Instance
	ID string
	// Revision is what it runs of the namespace. It means nothing in an import's list.
	Revision int64
	// UpToDate is true if it runs the published revision of each of its layers, or has all of the import.
	UpToDate bool
	// Rollouts is that of Running. It may still have some that have just ended.
	Rollouts sql.NullString
}

// Filter picks a page of instances, which are in the order of their names and ids.
type Filter struct {
	AfterName, AfterID string
	OnlyBehind         bool
	Limit              int
}

// List is a page of instances. Its counts are of all of them.
type List struct {
	Page            []Listed
	Total, UpToDate int
}

// An instance whose polls reach several processes has rows from each. Caches only go forward, so its highest revision counts.
const (
	instanceColumns = "i.name, i.id, i.principal, i.client, i.reads_app, i.reads_envs"
	trackerIsAlive  = "i.tracker IN (SELECT id FROM trackers WHERE seen_at > {now} - ?)"
	// runsRollout takes the import's id. While a rollout lasts, an instance that has had it keeps it.
	runsRollout = "MAX(COALESCE(INSTR(i.rollouts, ?), 0) > 0)"
)

// OfNamespace lists the instances that follow a namespace, by itself or as a layer.
func OfNamespace(ctx context.Context, s *store.Store, ns model.Namespace, f Filter) (List, error) {
	lost, err := s.LostRevision(ctx)
	if err != nil {
		return List{}, err
	}
	// Each process has heard of all of an instance's layers together, so they are judged together.
	all := db.SQL("SELECT "+instanceColumns+`, MAX(i.revision) revision, GROUP_CONCAT(DISTINCT i.rollouts) rollouts, MAX(NOT EXISTS (
		SELECT 1 FROM instances o LEFT JOIN namespaces n ON n.app = o.app AND n.env = o.env AND n.revision > 0
		WHERE o.tracker = i.tracker AND o.id = i.id
		AND o.revision NOT IN (COALESCE(n.revision, 0), COALESCE(n.revision, ?)))) up_to_date`, lost)
	all.Add(" FROM instances i WHERE i.app = ? AND i.env = ? AND "+trackerIsAlive, ns.App, ns.Env, TrackerTTL.Milliseconds())
	return list(ctx, s, all.Add(" GROUP BY "+instanceColumns), f)
}

// OfImport lists the instances that follow a namespace that an import has changed.
func OfImport(ctx context.Context, s *store.Store, imp *model.Import, f Filter) (List, error) {
	if imp.Rolling() {
		all := db.SQL("SELECT "+instanceColumns+", 0 revision, MAX(i.rollouts) rollouts, "+runsRollout+` up_to_date
			FROM (SELECT DISTINCT ns FROM rollout_versions WHERE import_id = ?) v {then} namespaces n ON n.id = v.ns
			{then} instances i ON i.app = n.app AND i.env = n.env WHERE `+trackerIsAlive+" GROUP BY "+instanceColumns,
			imp.ID, imp.ID, TrackerTTL.Milliseconds())
		return list(ctx, s, all, f)
	}
	// A revision that does not exist is from before a restore, and says nothing of this import.
	all := db.SQL(`SELECT `+instanceColumns+`, 0 revision, NULL rollouts, MIN(i.has_it) up_to_date FROM (
		SELECT `+instanceColumns+`, MAX(runs.rev IS NOT NULL AND i.revision > m.base) has_it
		FROM import_namespaces m
		{then} revisions r ON r.ns = m.ns AND r.rev = m.base + 1 AND r.import_id = ?
		{then} namespaces n ON n.id = m.ns
		{then} instances i ON i.app = n.app AND i.env = n.env
		LEFT JOIN revisions runs ON runs.ns = m.ns AND runs.rev = i.revision
		WHERE m.import_seq = ? AND `+trackerIsAlive+` GROUP BY m.ns, `+instanceColumns+`) i
		GROUP BY `+instanceColumns, imp.ID, imp.Seq, TrackerTTL.Milliseconds())
	return list(ctx, s, all, f)
}

func list(ctx context.Context, s *store.Store, all *db.Statement, f Filter) (found List, err error) {
	from := " FROM (" + all.Text() + ") i"
	err = s.DB.Row(ctx, "SELECT COUNT(*), COALESCE(SUM(up_to_date), 0)"+from, all.Args...).Scan(&found.Total, &found.UpToDate)
	if err != nil || found.Total == 0 {
		return found, err
	}
	q := db.SQL("SELECT "+instanceColumns+", revision, up_to_date, rollouts"+from, all.Args...)
	q.Add(" WHERE (name > ? OR (name = ? AND id > ?))", f.AfterName, f.AfterName, f.AfterID)
	q.AddIf(f.OnlyBehind, " AND NOT up_to_date")
	q.Add(" ORDER BY name, id LIMIT ?", f.Limit)
	found.Page, err = db.List(ctx, s.DB.Conn, func(i *Listed) []any {
		return []any{&i.Name, &i.ID, &i.Principal, &i.Client, &i.App, &i.Envs, &i.Revision, &i.UpToDate, &i.Rollouts}
	}, q.Text(), q.Args...)
	return found, err
}

// Principals lists whose instances follow a namespace.
func Principals(ctx context.Context, s *store.Store, name model.Name) ([]string, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[string],
		"SELECT DISTINCT i.principal FROM instances i WHERE i.app = ? AND i.env = ? AND "+trackerIsAlive,
		name.App, name.Env, TrackerTTL.Milliseconds())
}

// Follower is an instance as a rollout sees it.
type Follower struct {
	Name, Client, App, Envs string
	// Identified is true if it takes part in rollouts, and Runs if it has this one's change.
	Identified, Runs bool
}

// OfRollout lists all the instances that follow the namespaces of a rollout, which need not have started.
func OfRollout(ctx context.Context, s *store.Store, importID string, namespaces []model.Namespace) ([]Follower, error) {
	ids := make([]int64, len(namespaces))
	for i, ns := range namespaces {
		ids[i] = ns.ID
	}
	const columns = "i.name, i.client, i.reads_app, i.reads_envs"
	return db.List(ctx, s.DB.Conn, func(f *Follower) []any { return []any{&f.Name, &f.Client, &f.App, &f.Envs, &f.Identified, &f.Runs} },
		"SELECT "+columns+", MAX(i.rollouts IS NOT NULL), "+runsRollout+" FROM namespaces n {then} instances i ON i.app = n.app AND i.env = n.env "+
			"WHERE n.id IN ("+db.Numbers(ids)+") AND "+trackerIsAlive+" GROUP BY "+columns, importID, TrackerTTL.Milliseconds())
}
