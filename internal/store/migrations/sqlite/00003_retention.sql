-- How far each namespace's old versions have been removed. It trails the floor.

-- +goose Up
CREATE TABLE trims (
  id INTEGER PRIMARY KEY,
  revision INTEGER NOT NULL DEFAULT 0
) STRICT;
