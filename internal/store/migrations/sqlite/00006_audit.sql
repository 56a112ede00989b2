-- The audit log. It holds no values. once_key is set on a record that stands for its own repeats.
-- export_needs has the grants that each exported file needed, so that withdrawing one withdraws the file.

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
CREATE INDEX audit_by_principal ON audit (principal, created_at);
CREATE INDEX audit_by_action ON audit (action, created_at);
CREATE INDEX audit_by_app ON audit (app, created_at);

CREATE TABLE export_needs (
  blob_key TEXT PRIMARY KEY,
  needs TEXT NOT NULL
);
