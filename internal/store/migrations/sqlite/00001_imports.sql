-- The same tables as on MySQL. Times are Unix milliseconds.

-- +goose Up
CREATE TABLE namespaces (
  id INTEGER PRIMARY KEY,
  app TEXT NOT NULL,
  env TEXT NOT NULL,
  revision INTEGER NOT NULL DEFAULT 0,
  floor_revision INTEGER NOT NULL DEFAULT 0,
  holder INTEGER,
  UNIQUE (app, env)
) STRICT;

CREATE TABLE versions (
  ns INTEGER NOT NULL,
  rev INTEGER NOT NULL,
  k TEXT NOT NULL,
  value TEXT NOT NULL,
  description TEXT NOT NULL,
  hot_reload INTEGER NOT NULL,
  secret INTEGER NOT NULL,
  deleted INTEGER NOT NULL,
  replaces INTEGER NOT NULL,
  PRIMARY KEY (ns, rev, k)
) STRICT, WITHOUT ROWID;
CREATE INDEX versions_by_key ON versions (ns, k, rev);

CREATE TABLE revisions (
  ns INTEGER NOT NULL,
  rev INTEGER NOT NULL,
  import_id TEXT NOT NULL,
  operator TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (ns, rev)
) STRICT, WITHOUT ROWID;

CREATE TABLE imports (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  status TEXT NOT NULL,
  phase TEXT NOT NULL,
  operator TEXT NOT NULL,
  sender TEXT NOT NULL,
  once_key TEXT UNIQUE,
  dry_run INTEGER NOT NULL,
  large INTEGER NOT NULL,
  spec TEXT NOT NULL,
  result TEXT NOT NULL,
  batches INTEGER NOT NULL DEFAULT 0,
  epoch INTEGER NOT NULL DEFAULT 0,
  attempts INTEGER NOT NULL DEFAULT 0,
  due_at INTEGER,
  created_at INTEGER NOT NULL,
  phase_at INTEGER NOT NULL,
  held_at INTEGER,
  finished_at INTEGER
) STRICT;
CREATE INDEX imports_by_phase ON imports (phase, sender);
CREATE INDEX imports_by_status ON imports (status, finished_at);
CREATE INDEX imports_by_due ON imports (due_at);

CREATE TABLE import_namespaces (
  import_seq INTEGER NOT NULL,
  ns INTEGER NOT NULL,
  named INTEGER NOT NULL,
  base INTEGER NOT NULL,
  PRIMARY KEY (import_seq, ns)
) STRICT, WITHOUT ROWID;

CREATE TABLE namespace_queue (
  ns INTEGER NOT NULL,
  import_seq INTEGER NOT NULL,
  PRIMARY KEY (ns, import_seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE ledger (
  import_seq INTEGER NOT NULL,
  batch INTEGER NOT NULL,
  failure TEXT,
  PRIMARY KEY (import_seq, batch)
) STRICT, WITHOUT ROWID;

CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  topic TEXT NOT NULL,
  ns INTEGER NOT NULL DEFAULT 0,
  rev INTEGER NOT NULL DEFAULT 0,
  ref TEXT NOT NULL,
  message_key TEXT NOT NULL DEFAULT '',
  payload TEXT,
  traceparent TEXT NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE callbacks (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  ref TEXT NOT NULL,
  url TEXT NOT NULL,
  payload TEXT NOT NULL,
  epoch INTEGER NOT NULL DEFAULT 0,
  attempts INTEGER NOT NULL DEFAULT 0,
  due_at INTEGER
) STRICT;
CREATE INDEX callbacks_by_due ON callbacks (due_at);

CREATE TABLE duties (
  seq INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  epoch INTEGER NOT NULL DEFAULT 0,
  attempts INTEGER NOT NULL DEFAULT 0,
  due_at INTEGER
) STRICT;
INSERT INTO duties (seq, name, due_at) VALUES (1, 'outbox', 0), (2, 'retention', 0);

CREATE VIEW config_item AS
SELECT n.app, n.env, v.k AS config_key,
       CASE WHEN v.secret THEN NULL ELSE v.value END AS value,
       v.description, v.hot_reload, v.secret, v.rev AS version
FROM (SELECT p.ns, p.k, MAX(p.rev) AS rev FROM versions p JOIN namespaces c ON c.id = p.ns
      WHERE p.rev <= c.revision GROUP BY p.ns, p.k) m
CROSS JOIN versions v ON v.ns = m.ns AND v.rev = m.rev AND v.k = m.k
JOIN namespaces n ON n.id = m.ns
WHERE NOT v.deleted;
