-- Who follows which namespace. Each process that serves reads has a row in trackers, which it
-- renews, and a row in instances for each layer of each instance that it has seen. Those
-- rows count only while their tracker is alive. None of this needs a backup.

-- +goose Up
CREATE TABLE trackers (
  id TEXT NOT NULL PRIMARY KEY,
  seen_at INTEGER NOT NULL
) STRICT;

CREATE TABLE instances (
  tracker TEXT NOT NULL,
  id TEXT NOT NULL,
  app TEXT NOT NULL,
  env TEXT NOT NULL,
  revision INTEGER NOT NULL,
  name TEXT NOT NULL,
  principal TEXT NOT NULL,
  client TEXT NOT NULL,
  reads_app TEXT NOT NULL,
  reads_envs TEXT NOT NULL,
  PRIMARY KEY (tracker, id, app, env)
) STRICT, WITHOUT ROWID;
CREATE INDEX instances_by_namespace ON instances (app, env);
