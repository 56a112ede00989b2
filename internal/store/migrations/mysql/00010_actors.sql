-- Who asked for an import or a task, as JSON, where the name in operator does not say it all.
-- MySQL has no ADD COLUMN IF NOT EXISTS, and a migration that was cut off must be able to run again.

-- +goose Up
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'imports' AND column_name = 'actor'),
  'DO 0', 'ALTER TABLE imports ADD COLUMN actor MEDIUMBLOB');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'tasks' AND column_name = 'actor'),
  'DO 0', 'ALTER TABLE tasks ADD COLUMN actor MEDIUMBLOB');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;
