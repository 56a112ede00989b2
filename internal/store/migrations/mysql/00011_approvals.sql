-- +goose Up
-- The protected namespaces that a proposal writes. Whoever may approve in all of them may see it.
CREATE TABLE IF NOT EXISTS proposal_namespaces (
  import_seq BIGINT NOT NULL,
  ns BIGINT NOT NULL,
  PRIMARY KEY (import_seq, ns)
) ENGINE=InnoDB;

-- What history and reports say of an import beside its operator, if there is anything. approvers has a name on each line.
CREATE TABLE IF NOT EXISTS import_credits (
  import_id VARBINARY(36) NOT NULL PRIMARY KEY,
  author VARBINARY(256) NOT NULL,
  approvers TEXT NOT NULL,
  reason TEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
