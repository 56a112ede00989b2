-- The duty of sealing what was stored in the clear, the reason of an emergency among an import's credits,
-- and the settings that the next ones are compared with.

-- +goose Up
INSERT INTO duties (seq, name, due_at) VALUES (3, 'sealing', 0) ON DUPLICATE KEY UPDATE seq = seq;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'import_credits' AND column_name = 'emergency'),
  'DO 0', 'ALTER TABLE import_credits ADD COLUMN emergency TEXT NULL');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;

-- No approval follows an emergency's.
UPDATE import_credits c JOIN imports i ON i.id = c.import_id
SET c.emergency = JSON_UNQUOTE(JSON_EXTRACT(i.spec,
  CONCAT('$.proposal.approvals[', JSON_LENGTH(i.spec, '$.proposal.approvals') - 1, '].comment')))
WHERE c.approvers <> '' AND JSON_EXTRACT(i.spec, '$.proposal.approvals[*].emergency') IS NOT NULL;

CREATE TABLE IF NOT EXISTS recorded_settings (
  part VARBINARY(32) NOT NULL PRIMARY KEY,
  content MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
