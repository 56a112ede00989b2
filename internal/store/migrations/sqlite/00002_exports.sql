-- The same table as on MySQL.

-- +goose Up
CREATE TABLE tasks (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  status TEXT NOT NULL,
  operator TEXT NOT NULL,
  once_key TEXT UNIQUE,
  request TEXT NOT NULL,
  spec TEXT NOT NULL,
  result TEXT NOT NULL,
  epoch INTEGER NOT NULL DEFAULT 0,
  attempts INTEGER NOT NULL DEFAULT 0,
  due_at INTEGER,
  created_at INTEGER NOT NULL,
  finished_at INTEGER
) STRICT;
CREATE INDEX tasks_by_operator ON tasks (operator, seq);
CREATE INDEX tasks_by_due ON tasks (due_at);
CREATE INDEX tasks_by_finish ON tasks (finished_at);
