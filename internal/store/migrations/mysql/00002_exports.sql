-- A task is leased work: due_at is set until the task settles.

-- +goose Up
CREATE TABLE IF NOT EXISTS tasks (
  seq BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  id VARBINARY(36) NOT NULL,
  status VARBINARY(16) NOT NULL,
  operator VARBINARY(256) NOT NULL,
  once_key VARBINARY(64) NULL,
  request MEDIUMTEXT NOT NULL,
  spec MEDIUMTEXT NOT NULL,
  result MEDIUMTEXT NOT NULL,
  epoch BIGINT NOT NULL DEFAULT 0,
  attempts INT NOT NULL DEFAULT 0,
  due_at BIGINT NULL,
  created_at BIGINT NOT NULL,
  finished_at BIGINT NULL,
  UNIQUE KEY tasks_by_id (id),
  UNIQUE KEY tasks_by_once_key (once_key),
  KEY tasks_by_operator (operator, seq),
  KEY tasks_by_due (due_at),
  KEY tasks_by_finish (finished_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
