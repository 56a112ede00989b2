-- What rollouts lay over namespaces, whom each step includes, which of them an instance runs, and the duty of watching them.

-- +goose Up
ALTER TABLE namespaces ADD COLUMN overlays TEXT NULL;
ALTER TABLE namespaces ADD COLUMN overlay_moves INTEGER NOT NULL DEFAULT 0;
ALTER TABLE instances ADD COLUMN rollouts TEXT NULL;

CREATE TABLE rollout_versions (
  import_id TEXT NOT NULL,
  ns INTEGER NOT NULL,
  k TEXT NOT NULL,
  rev INTEGER NOT NULL,
  value TEXT NOT NULL,
  description TEXT NOT NULL,
  hot_reload INTEGER NOT NULL,
  secret INTEGER NOT NULL,
  deleted INTEGER NOT NULL,
  sealed INTEGER NOT NULL,
  form INTEGER NOT NULL,
  place TEXT NOT NULL,
  PRIMARY KEY (import_id, ns, k)
) WITHOUT ROWID;

CREATE TABLE rollout_steps (
  import_id TEXT NOT NULL,
  step INTEGER NOT NULL,
  cohort TEXT NOT NULL,
  PRIMARY KEY (import_id, step)
) WITHOUT ROWID;

INSERT INTO duties (seq, name, due_at) VALUES (4, 'rollouts', 0);
