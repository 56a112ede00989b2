-- A sealed version's value is ciphertext in base64. data_keys has one row, once a master
-- key has been set. sealing_queue has the versions that made a key secret, until the
-- key's earlier versions have been sealed too. Adding the column does not rewrite the table.

-- +goose Up
CREATE TABLE IF NOT EXISTS data_keys (
  id BIGINT NOT NULL PRIMARY KEY,
  for_values BLOB NOT NULL,
  for_streams BLOB NOT NULL
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS sealing_queue (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  ns BIGINT NOT NULL,
  rev BIGINT NOT NULL,
  k VARBINARY(1020) NOT NULL,
  KEY sealing_queue_by_revision (ns, rev)
) ENGINE=InnoDB;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'versions' AND column_name = 'sealed'),
  'DO 0', 'ALTER TABLE versions ADD COLUMN sealed BOOLEAN NOT NULL DEFAULT FALSE');
PREPARE statement FROM @statement;
EXECUTE statement;
DEALLOCATE PREPARE statement;
