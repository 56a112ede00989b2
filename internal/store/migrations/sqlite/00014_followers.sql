-- Who has read which stack as an application, and an index that tells whether any app's base has changed.

-- +goose Up
CREATE TABLE IF NOT EXISTS followers (
  principal TEXT NOT NULL,
  id TEXT NOT NULL,
  actor TEXT NULL,
  stack TEXT NOT NULL,
  spellings TEXT NULL,
  seen_at INTEGER NOT NULL,
  PRIMARY KEY (principal, id)
) WITHOUT ROWID;

CREATE INDEX IF NOT EXISTS namespaces_by_env ON namespaces (env, revision);
