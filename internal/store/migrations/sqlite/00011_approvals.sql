-- +goose Up
-- The protected namespaces that a proposal writes. Whoever may approve in all of them may see it.
CREATE TABLE proposal_namespaces (
  import_seq INTEGER NOT NULL,
  ns INTEGER NOT NULL,
  PRIMARY KEY (import_seq, ns)
) STRICT, WITHOUT ROWID;

-- What history and reports say of an import beside its operator, if there is anything. approvers has a name on each line.
CREATE TABLE import_credits (
  import_id TEXT NOT NULL PRIMARY KEY,
  author TEXT NOT NULL,
  approvers TEXT NOT NULL,
  reason TEXT NOT NULL
) STRICT, WITHOUT ROWID;
