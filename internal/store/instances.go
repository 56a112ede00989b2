package store

import (
	"context"

	"github.com/sluice/sluice/internal/model"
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
func (s *Store) NamespaceFollowers(ctx context.Context, ns model.Namespace, f FollowerFilter) (Followers, error) {
	published := []int64{ns.Revision}
	if ns.Revision == 0 {
		lost, err := s.LostRevision(ctx)
		if err != nil {
			return Followers{}, err
		}
		published = append(published, lost)
	}
	all := new(statement).add("SELECT " + instanceColumns + ", MAX(i.revision) revision, ")
	all.add("MAX(i.revision) IN (" + numbers(published) + ") up_to_date")
	all.add(" FROM instances i WHERE i.app = ? AND i.env = ? AND "+trackerIsAlive, ns.App, ns.Env, TrackerTTL.Milliseconds())
	return s.followers(ctx, all.add(" GROUP BY "+instanceColumns), f)
}

// ImportFollowers lists the instances that follow a namespace that an import has changed.
func (s *Store) ImportFollowers(ctx context.Context, imp *Import, f FollowerFilter) (Followers, error) {
	// A revision that does not exist is from before a restore, and says nothing of this import.
	all := new(statement).add(`SELECT `+instanceColumns+`, 0 revision, MIN(i.has_it) up_to_date FROM (
		SELECT `+instanceColumns+`, MAX(runs.rev IS NOT NULL AND i.revision > m.base) has_it
		FROM import_namespaces m
		{then} revisions r ON r.ns = m.ns AND r.rev = m.base + 1 AND r.import_id = ?
		{then} namespaces n ON n.id = m.ns
		{then} instances i ON i.app = n.app AND i.env = n.env
		LEFT JOIN revisions runs ON runs.ns = m.ns AND runs.rev = i.revision
		WHERE m.import_seq = ? AND `+trackerIsAlive+` GROUP BY m.ns, `+instanceColumns+`) i
		GROUP BY `+instanceColumns, imp.ID, imp.Seq, TrackerTTL.Milliseconds())
	return s.followers(ctx, all, f)
}

func (s *Store) followers(ctx context.Context, all *statement, f FollowerFilter) (found Followers, err error) {
	from := " FROM (" + all.text.String() + ") i"
	err = s.row(ctx, "SELECT COUNT(*), COALESCE(SUM(up_to_date), 0)"+from, all.args...).Scan(&found.Total, &found.UpToDate)
	if err != nil || found.Total == 0 {
		return found, err
	}
	q := new(statement).add("SELECT "+instanceColumns+", revision, up_to_date"+from, all.args...)
	q.add(" WHERE (name > ? OR (name = ? AND id > ?))", f.AfterName, f.AfterName, f.AfterID)
	if f.OnlyBehind {
		q.add(" AND NOT up_to_date")
	}
	q.add(" ORDER BY name, id LIMIT ?", f.Limit)
	found.Page, err = list(ctx, s.conn, func(i *Follower) []any {
		return []any{&i.Name, &i.ID, &i.Principal, &i.Client, &i.App, &i.Envs, &i.Revision, &i.UpToDate}
	}, q.text.String(), q.args...)
	return found, err
}

// VisibleImport returns an import by id, or ErrNotFound if the audience may not see it.
func (s *Store) VisibleImport(ctx context.Context, id string, a Audience) (*Import, error) {
	q := s.visibleImports(new(statement).add(selectImports+"i WHERE id = ? AND ", id), a)
	return one(ctx, s.conn, importFields, q.text.String(), q.args...)
}
