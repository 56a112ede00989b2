package store

import (
	"context"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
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
func (i Instance) id() string { return digest(i.Name, i.Principal, i.Client, i.App, i.Envs)[:32] }

// Running is an instance with the revisions that it runs. One that has gone has no layers.
type Running struct {
	Instance
	Layers []model.Namespace
}

// AddTracker records a process that tracks instances.
func (s *Store) AddTracker(ctx context.Context, tracker string) error {
	return s.direct().exec(ctx, "INSERT INTO trackers (id, seen_at) VALUES (?, {now})", tracker)
}

// RenewTracker keeps all of a tracker's instances alive. It returns ErrMovedOn if the
// tracker has expired, after which the process must add another and save them again.
func (s *Store) RenewTracker(ctx context.Context, tracker string) error {
	return s.direct().renewTracker(ctx, tracker)
}

func (c conn) renewTracker(ctx context.Context, tracker string) error {
	n, err := c.update(ctx, "UPDATE trackers SET seen_at = {now} WHERE id = ? AND seen_at > {now} - ?", tracker, TrackerTTL.Milliseconds())
	if err == nil && n == 0 {
		return ErrMovedOn
	}
	return err
}

// SaveInstances replaces what a tracker has recorded about some instances. It fails as RenewTracker does.
func (s *Store) SaveInstances(ctx context.Context, tracker string, instances []Running) error {
	for len(instances) > 0 {
		count := 0
		for rows := 0; count < len(instances) && rows < instanceRowsAtOnce; count++ {
			rows += max(len(instances[count].Layers), 1)
		}
		some := instances[:count]
		if err := s.write(ctx, "instances", func(t *tx) error { return t.saveInstances(ctx, tracker, some) }); err != nil {
			return err
		}
		instances = instances[count:]
	}
	return nil
}

func (t *tx) saveInstances(ctx context.Context, tracker string, instances []Running) error {
	// Without this, a process that was paused could add rows after its tracker had been cleared away.
	if err := t.renewTracker(ctx, tracker); err != nil {
		return err
	}
	var ids, values []any
	rows := 0
	for _, i := range instances {
		id := i.id()
		ids = append(ids, id)
		rows += len(i.Layers)
		for _, layer := range i.Layers {
			values = append(values, tracker, id, layer.App, layer.Env, layer.Revision, i.Name, i.Principal, i.Client, i.App, i.Envs)
		}
	}
	if err := t.deleteInstances(ctx, tracker, ids); err != nil || rows == 0 {
		return err
	}
	return t.exec(ctx, "INSERT INTO instances (tracker, id, app, env, revision, name, principal, client, reads_app, reads_envs) VALUES "+
		marks("(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows), values...)
}

func (c conn) deleteInstances(ctx context.Context, tracker string, ids []any) error {
	args := append([]any{tracker}, ids...)
	return c.exec(ctx, "DELETE FROM instances WHERE tracker = ? AND id IN ("+marks("?", len(ids))+")", args...)
}

// ClearDeadTrackers removes the rows of processes that have long been silent, a batch at a time.
func (s *Store) ClearDeadTrackers(ctx context.Context) error {
	dead, err := list(ctx, s.conn, scalar[string], "SELECT id FROM trackers WHERE seen_at < {now} - ?", 2*TrackerTTL.Milliseconds())
	if err != nil {
		return err
	}
	for _, tracker := range dead {
		if err := s.clearTracker(ctx, tracker); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) clearTracker(ctx context.Context, tracker string) error {
	for {
		found, err := list(ctx, s.conn, scalar[string], "SELECT id FROM instances WHERE tracker = ? ORDER BY id LIMIT ?", tracker,
			instanceRowsAtOnce)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return s.direct().exec(ctx, "DELETE FROM trackers WHERE id = ?", tracker)
		}
		var ids []any
		for _, id := range slices.Compact(found) {
			ids = append(ids, id)
		}
		if err := s.direct().deleteInstances(ctx, tracker, ids); err != nil {
			return err
		}
	}
}
