package instances

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// Follower is an instance in a list.
type Follower struct {
	Instance
	ID string
	// Revision is what it runs of the namespace. It means nothing in an import's list.
	Revision int64
	// UpToDate is true if it runs the namespace's published revision, or has all of the import.
	UpToDate bool
}

// FollowerFilter picks a page of followers, which are in the order of their names and ids.
type FollowerFilter struct {
	AfterName, AfterID string
	OnlyBehind         bool
	Limit              int
}

// Followers is a page of followers. Its counts are of all of them.
type Followers struct {
	Page            []Follower
	Total, UpToDate int
}

// An instance whose polls reach several processes has rows from each. Caches only go forward, so its highest revision counts.
const (
	instanceColumns = "i.name, i.id, i.principal, i.client, i.reads_app, i.reads_envs"
	trackerIsAlive  = "i.tracker IN (SELECT id FROM trackers WHERE seen_at > {now} - ?)"
)

// NamespaceFollowers lists the instances that follow a namespace, by itself or as a layer.
func NamespaceFollowers(ctx context.Context, s *store.Store, ns model.Namespace, f FollowerFilter) (Followers, error) {
	published := []int64{ns.Revision}
	if ns.Revision == 0 {
		lost, err := s.LostRevision(ctx)
		if err != nil {
			return Followers{}, err
		}
		published = append(published, lost)
	}
	all := db.SQL("SELECT " + instanceColumns + ", MAX(i.revision) revision, ")
	all.Add("MAX(i.revision) IN (" + db.Numbers(published) + ") up_to_date")
	all.Add(" FROM instances i WHERE i.app = ? AND i.env = ? AND "+trackerIsAlive, ns.App, ns.Env, TrackerTTL.Milliseconds())
	return followers(ctx, s, all.Add(" GROUP BY "+instanceColumns), f)
}

// ImportFollowers lists the instances that follow a namespace that an import has changed.
func ImportFollowers(ctx context.Context, s *store.Store, imp *model.Import, f FollowerFilter) (Followers, error) {
	// A revision that does not exist is from before a restore, and says nothing of this import.
	all := db.SQL(`SELECT `+instanceColumns+`, 0 revision, MIN(i.has_it) up_to_date FROM (
		SELECT `+instanceColumns+`, MAX(runs.rev IS NOT NULL AND i.revision > m.base) has_it
		FROM import_namespaces m
		{then} revisions r ON r.ns = m.ns AND r.rev = m.base + 1 AND r.import_id = ?
		{then} namespaces n ON n.id = m.ns
		{then} instances i ON i.app = n.app AND i.env = n.env
		LEFT JOIN revisions runs ON runs.ns = m.ns AND runs.rev = i.revision
		WHERE m.import_seq = ? AND `+trackerIsAlive+` GROUP BY m.ns, `+instanceColumns+`) i
		GROUP BY `+instanceColumns, imp.ID, imp.Seq, TrackerTTL.Milliseconds())
	return followers(ctx, s, all, f)
}

func followers(ctx context.Context, s *store.Store, all *db.Statement, f FollowerFilter) (found Followers, err error) {
	from := " FROM (" + all.Text() + ") i"
	err = s.DB.Row(ctx, "SELECT COUNT(*), COALESCE(SUM(up_to_date), 0)"+from, all.Args...).Scan(&found.Total, &found.UpToDate)
	if err != nil || found.Total == 0 {
		return found, err
	}
	q := db.SQL("SELECT "+instanceColumns+", revision, up_to_date"+from, all.Args...)
	q.Add(" WHERE (name > ? OR (name = ? AND id > ?))", f.AfterName, f.AfterName, f.AfterID)
	q.AddIf(f.OnlyBehind, " AND NOT up_to_date")
	q.Add(" ORDER BY name, id LIMIT ?", f.Limit)
	found.Page, err = db.List(ctx, s.DB.Conn, func(i *Follower) []any {
		return []any{&i.Name, &i.ID, &i.Principal, &i.Client, &i.App, &i.Envs, &i.Revision, &i.UpToDate}
	}, q.Text(), q.Args...)
	return found, err
}
