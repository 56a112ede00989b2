-- A sealed version's value is ciphertext in base64. data_keys has one row, once a master
-- key has been set. sealing_queue has the versions that made a key secret, until the
-- key's earlier versions have been sealed too.

-- +goose Up
CREATE TABLE data_keys (
  id INTEGER NOT NULL PRIMARY KEY,
  for_values BLOB NOT NULL,
  for_streams BLOB NOT NULL
);

CREATE TABLE sealing_queue (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  ns INTEGER NOT NULL,
  rev INTEGER NOT NULL,
  k TEXT NOT NULL
);
CREATE INDEX sealing_queue_by_revision ON sealing_queue (ns, rev);

ALTER TABLE versions ADD COLUMN sealed INTEGER NOT NULL DEFAULT 0;
