-- Names are VARBINARY so that no collation merges two keys. Times are Unix
-- milliseconds from the database's clock. There are no foreign keys: they would
-- deadlock staging. MySQL commits each statement by itself, so each can be repeated.

-- +goose Up
CREATE TABLE IF NOT EXISTS namespaces (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  app VARBINARY(256) NOT NULL,
  env VARBINARY(128) NOT NULL,
  revision BIGINT NOT NULL DEFAULT 0,
  floor_revision BIGINT NOT NULL DEFAULT 0,
  holder BIGINT NULL,
  UNIQUE KEY namespaces_by_name (app, env)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS versions (
  ns BIGINT NOT NULL,
  rev BIGINT NOT NULL,
  k VARBINARY(1020) NOT NULL,
  value MEDIUMTEXT NOT NULL,
  description VARCHAR(1024) NOT NULL,
  hot_reload BOOLEAN NOT NULL,
  secret BOOLEAN NOT NULL,
  deleted BOOLEAN NOT NULL,
  replaces BIGINT NOT NULL,
  PRIMARY KEY (ns, rev, k),
  KEY versions_by_key (ns, k, rev)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS revisions (
  ns BIGINT NOT NULL,
  rev BIGINT NOT NULL,
  import_id VARBINARY(36) NOT NULL,
  operator VARBINARY(256) NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (ns, rev)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS imports (
  seq BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  id VARBINARY(36) NOT NULL,
  kind VARBINARY(16) NOT NULL,
  status VARBINARY(16) NOT NULL,
  phase VARBINARY(16) NOT NULL,
  operator VARBINARY(256) NOT NULL,
  sender VARBINARY(64) NOT NULL,
  once_key VARBINARY(64) NULL,
  dry_run BOOLEAN NOT NULL,
  large BOOLEAN NOT NULL,
  spec MEDIUMTEXT NOT NULL,
  result MEDIUMTEXT NOT NULL,
  batches INT NOT NULL DEFAULT 0,
  epoch BIGINT NOT NULL DEFAULT 0,
  attempts INT NOT NULL DEFAULT 0,
  due_at BIGINT NULL,
  created_at BIGINT NOT NULL,
  phase_at BIGINT NOT NULL,
  held_at BIGINT NULL,
  finished_at BIGINT NULL,
  UNIQUE KEY imports_by_id (id),
  UNIQUE KEY imports_by_once_key (once_key),
  KEY imports_by_phase (phase, sender),
  KEY imports_by_status (status, finished_at),
  KEY imports_by_due (due_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS import_namespaces (
  import_seq BIGINT NOT NULL,
  ns BIGINT NOT NULL,
  named BOOLEAN NOT NULL,
  base BIGINT NOT NULL,
  PRIMARY KEY (import_seq, ns)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS namespace_queue (
  ns BIGINT NOT NULL,
  import_seq BIGINT NOT NULL,
  PRIMARY KEY (ns, import_seq)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS ledger (
  import_seq BIGINT NOT NULL,
  batch INT NOT NULL,
  failure MEDIUMTEXT NULL,
  PRIMARY KEY (import_seq, batch)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS outbox (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  topic VARBINARY(32) NOT NULL,
  ns BIGINT NOT NULL DEFAULT 0,
  rev BIGINT NOT NULL DEFAULT 0,
  ref VARBINARY(36) NOT NULL,
  message_key VARBINARY(1024) NOT NULL DEFAULT '',
  payload MEDIUMTEXT NULL,
  traceparent VARBINARY(64) NOT NULL,
  created_at BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS callbacks (
  seq BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  ref VARBINARY(36) NOT NULL,
  url TEXT NOT NULL,
  payload MEDIUMTEXT NOT NULL,
  epoch BIGINT NOT NULL DEFAULT 0,
  attempts INT NOT NULL DEFAULT 0,
  due_at BIGINT NULL,
  KEY callbacks_by_due (due_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS duties (
  seq BIGINT NOT NULL PRIMARY KEY,
  name VARBINARY(32) NOT NULL,
  epoch BIGINT NOT NULL DEFAULT 0,
  attempts INT NOT NULL DEFAULT 0,
  due_at BIGINT NULL
) ENGINE=InnoDB;

INSERT INTO duties (seq, name, due_at) VALUES (1, 'outbox', 0), (2, 'retention', 0)
ON DUPLICATE KEY UPDATE seq = seq;

CREATE OR REPLACE SQL SECURITY INVOKER VIEW config_item AS
SELECT CONVERT(n.app USING utf8mb4) COLLATE utf8mb4_bin AS app,
       CONVERT(n.env USING utf8mb4) COLLATE utf8mb4_bin AS env,
       CONVERT(v.k USING utf8mb4) COLLATE utf8mb4_bin AS config_key,
       CASE WHEN v.secret THEN NULL ELSE v.value END AS value,
       v.description, v.hot_reload, v.secret, v.rev AS version
FROM (SELECT p.ns, p.k, MAX(p.rev) AS rev FROM versions p JOIN namespaces c ON c.id = p.ns
      WHERE p.rev <= c.revision GROUP BY p.ns, p.k) m
JOIN versions v ON v.ns = m.ns AND v.rev = m.rev AND v.k = m.k
JOIN namespaces n ON n.id = m.ns
WHERE NOT v.deleted;
