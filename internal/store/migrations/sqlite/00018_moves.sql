-- The data folder that this installation is being filled from, or was. It stays empty here.

-- +goose Up
CREATE TABLE IF NOT EXISTS moves (
  id INTEGER NOT NULL PRIMARY KEY,
  source TEXT NOT NULL,
  finished INTEGER NOT NULL
);
