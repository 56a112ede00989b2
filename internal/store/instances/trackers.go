// Package instances stores which running applications follow which namespaces, and at which revisions.
package instances

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// TrackerTTL is how long the instances of a silent process still count.
const TrackerTTL = 30 * time.Second

// instanceRowsAtOnce bounds the rows in one statement.
const instanceRowsAtOnce = 500

// Instance is a running copy of an application, and what it reads.
type Instance struct {
	Name, Principal, Client string
	// Envs are joined by commas.
	App, Envs string
}

// id is the same in every process that sees the instance.
func (i Instance) id() string { return db.Digest(i.Name, i.Principal, i.Client, i.App, i.Envs)[:32] }

// Running is an instance with the revisions that it runs. One that has gone has no layers.
type Running struct {
	Instance
	Layers []model.Namespace
	// Rollouts has the ids of those that it runs, with commas between them. It is not Valid if it takes no part in any.
	Rollouts sql.NullString
}

// AddTracker records a process that tracks instances.
func AddTracker(ctx context.Context, s *store.Store, tracker string) error {
	return s.DB.Exec(ctx, "INSERT INTO trackers (id, seen_at) VALUES (?, {now})", tracker)
}

// RenewTracker keeps all of a tracker's instances alive. It returns ErrMovedOn if the
// tracker has expired, after which the process must add another and save them again.
func RenewTracker(ctx context.Context, s *store.Store, tracker string) error {
	return renewTracker(ctx, s.DB.Conn, tracker)
}

func renewTracker(ctx context.Context, c db.Conn, tracker string) error {
	return c.UpdateOrMovedOn(ctx, "UPDATE trackers SET seen_at = {now} WHERE id = ? AND seen_at > {now} - ?",
		tracker, TrackerTTL.Milliseconds())
}

// SaveInstances replaces what a tracker has recorded about some instances. It fails as RenewTracker does.
func SaveInstances(ctx context.Context, s *store.Store, tracker string, instances []Running) error {
	for len(instances) > 0 {
		count := 0
		for rows := 0; count < len(instances) && rows < instanceRowsAtOnce; count++ {
			rows += max(len(instances[count].Layers), 1)
		}
		some := instances[:count]
		if err := s.DB.Write(ctx, "instances", func(t *db.Tx) error { return saveInstances(ctx, t, tracker, some) }); err != nil {
			return err
		}
		instances = instances[count:]
	}
	return nil
}

func saveInstances(ctx context.Context, t *db.Tx, tracker string, instances []Running) error {
	// Without this, a process that was paused could add rows after its tracker had been cleared away.
	if err := renewTracker(ctx, t.Conn, tracker); err != nil {
		return err
	}
	var ids, values []any
	rows := 0
	for _, i := range instances {
		id := i.id()
		ids = append(ids, id)
		rows += len(i.Layers)
		for _, layer := range i.Layers {
			values = append(values, tracker, id, layer.App, layer.Env, layer.Revision, i.Name, i.Principal, i.Client, i.App, i.Envs,
				i.Rollouts)
		}
	}
	if err := deleteInstances(ctx, t.Conn, tracker, ids); err != nil || rows == 0 {
		return err
	}
	const columns = "(tracker, id, app, env, revision, name, principal, client, reads_app, reads_envs, rollouts)"
	return t.Exec(ctx, "INSERT INTO instances "+columns+" VALUES "+db.Marks("(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows), values...)
}

func deleteInstances(ctx context.Context, c db.Conn, tracker string, ids []any) error {
	args := append([]any{tracker}, ids...)
	return c.Exec(ctx, "DELETE FROM instances WHERE tracker = ? AND id IN ("+db.Marks("?", len(ids))+")", args...)
}

// ClearDeadTrackers removes the rows of processes that have long been silent, a batch at a time.
func ClearDeadTrackers(ctx context.Context, s *store.Store) error {
	dead, err := db.List(ctx, s.DB.Conn, db.Scalar[string], "SELECT id FROM trackers WHERE seen_at < {now} - ?", 2*TrackerTTL.Milliseconds())
	if err != nil {
		return err
	}
	for _, tracker := range dead {
		if err := clearTracker(ctx, s, tracker); err != nil {
			return err
		}
	}
	return nil
}

func clearTracker(ctx context.Context, s *store.Store, tracker string) error {
	for {
		found, err := db.List(ctx, s.DB.Conn, db.Scalar[string], "SELECT id FROM instances WHERE tracker = ? ORDER BY id LIMIT ?", tracker,
			instanceRowsAtOnce)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return s.DB.Exec(ctx, "DELETE FROM trackers WHERE id = ?", tracker)
		}
		if err := deleteInstances(ctx, s.DB.Conn, tracker, db.Args(slices.Compact(found))); err != nil {
			return err
		}
	}
}
