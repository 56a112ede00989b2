-- The data folder that this installation is being filled from, or was.

-- +goose Up
CREATE TABLE IF NOT EXISTS moves (
  id BIGINT NOT NULL PRIMARY KEY,
  source VARBINARY(64) NOT NULL,
  finished BOOLEAN NOT NULL
) ENGINE=InnoDB;
