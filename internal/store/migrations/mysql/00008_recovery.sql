-- One row, once `sluice recover` has run: the revision that every counter is moved up to.

-- +goose Up
CREATE TABLE IF NOT EXISTS recovery (
  id BIGINT NOT NULL PRIMARY KEY,
  revision BIGINT NOT NULL DEFAULT 0,
  ref VARBINARY(36) NOT NULL DEFAULT ''
) ENGINE=InnoDB;
