-- One principal's unsettled imports are counted and taken in turn without reading everyone else's.

-- +goose Up
CREATE INDEX IF NOT EXISTS imports_by_operator ON imports (phase, operator, due_at);
