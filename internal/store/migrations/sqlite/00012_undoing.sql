-- +goose Up
-- A restore finds what has changed since a moment without reading what came before it.
CREATE INDEX revisions_by_time ON revisions (created_at);

-- The latest published rollback of each import that has one.
CREATE TABLE rollbacks (
  import_id TEXT NOT NULL PRIMARY KEY,
  rollback_seq INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

INSERT INTO rollbacks (import_id, rollback_seq)
SELECT JSON_EXTRACT(spec, '$.parentId'), MAX(seq) FROM imports
WHERE kind = 'rollback' AND status IN ('SUCCESS', 'PARTIAL') GROUP BY 1;

-- A namespace is retired until something is published in it above this revision.
CREATE TABLE retirements (
  ns INTEGER PRIMARY KEY,
  revision INTEGER NOT NULL
) STRICT;
