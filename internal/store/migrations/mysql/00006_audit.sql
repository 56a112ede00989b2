-- The audit log. It holds no values. once_key is set on a record that stands for its own repeats.
-- export_needs has the grants that each exported file needed, so that withdrawing one withdraws the file.

-- +goose Up
CREATE TABLE IF NOT EXISTS audit (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  created_at BIGINT NOT NULL,
  principal VARBINARY(256) NOT NULL,
  action VARBINARY(32) NOT NULL,
  app VARBINARY(256) NOT NULL,
  env VARBINARY(128) NOT NULL,
  k VARBINARY(1020) NOT NULL,
  rev BIGINT NOT NULL,
  ref VARBINARY(36) NOT NULL,
  detail TEXT NOT NULL,
  once_key VARBINARY(64) NULL,
  UNIQUE KEY audit_by_once_key (once_key),
  KEY audit_by_time (created_at),
  KEY audit_by_principal (principal, created_at),
  KEY audit_by_action (action, created_at),
  KEY audit_by_app (app, created_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS export_needs (
  blob_key VARBINARY(128) NOT NULL PRIMARY KEY,
  needs LONGTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
