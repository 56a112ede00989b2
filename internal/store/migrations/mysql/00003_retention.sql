-- How far each namespace's old versions have been removed. It trails the floor.

-- +goose Up
CREATE TABLE IF NOT EXISTS trims (
  id BIGINT NOT NULL PRIMARY KEY,
  revision BIGINT NOT NULL DEFAULT 0
) ENGINE=InnoDB;
