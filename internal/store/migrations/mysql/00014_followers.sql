-- Who has read which stack as an application, and an index that tells whether any app's base has changed.

-- +goose Up
CREATE TABLE IF NOT EXISTS followers (
  principal VARBINARY(256) NOT NULL,
  id VARBINARY(32) NOT NULL,
  actor MEDIUMTEXT NULL,
  stack TEXT NOT NULL,
  spellings TEXT NULL,
  seen_at BIGINT NOT NULL,
  PRIMARY KEY (principal, id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND table_name = 'namespaces' AND index_name = 'namespaces_by_env'),
  'DO 0', 'CREATE INDEX namespaces_by_env ON namespaces (env, revision)');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;
