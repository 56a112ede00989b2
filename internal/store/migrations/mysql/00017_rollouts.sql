-- What rollouts lay over namespaces, whom each step includes, which of them an instance runs, and the duty of watching them.

-- +goose Up
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'namespaces' AND column_name = 'overlays'),
  'DO 0', 'ALTER TABLE namespaces ADD COLUMN overlays TEXT NULL, ADD COLUMN overlay_moves BIGINT NOT NULL DEFAULT 0');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'instances' AND column_name = 'rollouts'),
  'DO 0', 'ALTER TABLE instances ADD COLUMN rollouts TEXT NULL');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;

CREATE TABLE IF NOT EXISTS rollout_versions (
  import_id VARBINARY(36) NOT NULL,
  ns BIGINT NOT NULL,
  k VARBINARY(1020) NOT NULL,
  rev BIGINT NOT NULL,
  value MEDIUMTEXT NOT NULL,
  description VARCHAR(1024) NOT NULL,
  hot_reload BOOLEAN NOT NULL,
  secret BOOLEAN NOT NULL,
  deleted BOOLEAN NOT NULL,
  sealed BOOLEAN NOT NULL,
  form TINYINT NOT NULL,
  place VARBINARY(255) NOT NULL,
  PRIMARY KEY (import_id, ns, k)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS rollout_steps (
  import_id VARBINARY(36) NOT NULL,
  step INT NOT NULL,
  cohort MEDIUMTEXT NOT NULL,
  PRIMARY KEY (import_id, step)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO duties (seq, name, due_at) VALUES (4, 'rollouts', 0) ON DUPLICATE KEY UPDATE seq = seq;
