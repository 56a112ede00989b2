-- The audit log. It holds no values. once_key is set on a record that stands for its own repeats.

-- +goose Up
CREATE TABLE audit (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  created_at INTEGER NOT NULL,
  principal TEXT NOT NULL,
  action TEXT NOT NULL,
  app TEXT NOT NULL,
  env TEXT NOT NULL,
  k TEXT NOT NULL,
  rev INTEGER NOT NULL,
  ref TEXT NOT NULL,
  detail TEXT NOT NULL,
  once_key TEXT UNIQUE
);
CREATE INDEX audit_by_time ON audit (created_at);
CREATE INDEX audit_by_principal ON audit (principal);
