-- One principal's unsettled imports are counted and taken in turn without reading
-- everyone else's. MySQL has no CREATE INDEX IF NOT EXISTS, and a migration that was
-- cut off must be able to run again.

-- +goose Up
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND table_name = 'imports' AND index_name = 'imports_by_operator'),
  'DO 0', 'CREATE INDEX imports_by_operator ON imports (phase, operator, due_at)');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;
