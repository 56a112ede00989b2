-- heads has the revision of each key's newest version, for a namespace's revisions up to its
-- watermark. The next revision is in heads as far as the watermark's key. Both tables start
-- empty, and the applier fills them.

-- +goose Up
CREATE TABLE heads (
  ns INTEGER NOT NULL,
  k TEXT NOT NULL,
  rev INTEGER NOT NULL,
  PRIMARY KEY (ns, k)
) STRICT, WITHOUT ROWID;

CREATE TABLE watermarks (
  id INTEGER PRIMARY KEY,
  revision INTEGER NOT NULL DEFAULT 0,
  k TEXT NOT NULL DEFAULT ''
) STRICT;

-- The names are inside the union, so that a condition on them is applied before any item is read.
DROP VIEW config_item;
CREATE VIEW config_item AS
SELECT m.app, m.env, m.k AS config_key,
       CASE WHEN v.secret THEN NULL ELSE v.value END AS value,
       v.description, v.hot_reload, v.secret, v.rev AS version
FROM (
  SELECT n.app, n.env, p.ns, p.k, p.rev
  FROM namespaces n
  CROSS JOIN watermarks w ON w.id = n.id
  CROSS JOIN heads p ON p.ns = n.id AND p.rev <= w.revision
  WHERE w.revision = n.revision OR p.rev = (
    SELECT MAX(c.rev) FROM versions c INDEXED BY versions_by_key WHERE c.ns = p.ns AND c.k = p.k AND c.rev <= n.revision)
  UNION ALL
  SELECT n.app, n.env, p.ns, p.k, p.rev
  FROM namespaces n
  LEFT JOIN watermarks w ON w.id = n.id
  CROSS JOIN revisions r ON r.ns = n.id AND r.rev > COALESCE(w.revision, 0) AND r.rev <= n.revision
  CROSS JOIN versions p ON p.ns = r.ns AND p.rev = r.rev
  WHERE p.rev = n.revision OR p.rev = (
    SELECT MAX(c.rev) FROM versions c INDEXED BY versions_by_key WHERE c.ns = p.ns AND c.k = p.k AND c.rev <= n.revision)
) m
CROSS JOIN versions v ON v.ns = m.ns AND v.rev = m.rev AND v.k = m.k
WHERE NOT v.deleted;
