-- One row, once `sluice recover` has run: the revision that every counter is moved up to.

-- +goose Up
CREATE TABLE recovery (
  id INTEGER PRIMARY KEY,
  revision INTEGER NOT NULL DEFAULT 0,
  ref TEXT NOT NULL DEFAULT ''
) STRICT;
