-- Who asked for an import or a task, as JSON, where the name in operator does not say it all.

-- +goose Up
ALTER TABLE imports ADD COLUMN actor TEXT;
ALTER TABLE tasks ADD COLUMN actor TEXT;
