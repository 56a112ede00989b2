-- +goose Up
-- A restore finds what has changed since a moment without reading what came before it.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND table_name = 'revisions' AND index_name = 'revisions_by_time'),
  'DO 0', 'CREATE INDEX revisions_by_time ON revisions (created_at)');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;

-- The latest published rollback of each import that has one.
CREATE TABLE IF NOT EXISTS rollbacks (
  import_id VARBINARY(36) NOT NULL PRIMARY KEY,
  rollback_seq BIGINT NOT NULL
) ENGINE=InnoDB;

REPLACE INTO rollbacks (import_id, rollback_seq)
SELECT JSON_UNQUOTE(JSON_EXTRACT(spec, '$.parentId')), MAX(seq) FROM imports
WHERE kind = 'rollback' AND status IN ('SUCCESS', 'PARTIAL') GROUP BY 1;

-- A namespace is retired until something is published in it above this revision.
CREATE TABLE IF NOT EXISTS retirements (
  ns BIGINT NOT NULL PRIMARY KEY,
  revision BIGINT NOT NULL
) ENGINE=InnoDB;
