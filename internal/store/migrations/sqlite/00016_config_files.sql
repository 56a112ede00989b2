-- An item's form and its position in its file, and the namespaces that each named folder holds.

-- +goose Up
ALTER TABLE versions ADD COLUMN form INTEGER NOT NULL DEFAULT 0;
ALTER TABLE versions ADD COLUMN place TEXT NOT NULL DEFAULT '';

CREATE TABLE set_namespaces (
  set_id TEXT NOT NULL,
  ns INTEGER NOT NULL,
  PRIMARY KEY (set_id, ns)
) WITHOUT ROWID;

CREATE INDEX set_namespaces_by_ns ON set_namespaces (ns);
