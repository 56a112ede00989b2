-- The duty of sealing what was stored in the clear, the reason of an emergency among an import's credits,
-- and the settings that the next ones are compared with.

-- +goose Up
INSERT INTO duties (seq, name, due_at) VALUES (3, 'sealing', 0);

ALTER TABLE import_credits ADD COLUMN emergency TEXT NULL;

UPDATE import_credits SET emergency = (
  SELECT a.value ->> 'comment' FROM imports i, JSON_EACH(i.spec, '$.proposal.approvals') a
  WHERE i.id = import_id AND a.value ->> 'emergency')
WHERE approvers <> '';

CREATE TABLE recorded_settings (
  part TEXT NOT NULL PRIMARY KEY,
  content TEXT NOT NULL
);
