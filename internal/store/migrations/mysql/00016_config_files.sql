-- An item's form and its position in its file, and the namespaces that each named folder holds.

-- +goose Up
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'versions' AND column_name = 'form'),
  'DO 0', 'ALTER TABLE versions ADD COLUMN form TINYINT NOT NULL DEFAULT 0, ADD COLUMN place VARBINARY(255) NOT NULL DEFAULT ''''');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;

CREATE TABLE IF NOT EXISTS set_namespaces (
  set_id VARBINARY(64) NOT NULL,
  ns BIGINT NOT NULL,
  PRIMARY KEY (set_id, ns),
  KEY set_namespaces_by_ns (ns)
) ENGINE=InnoDB;
