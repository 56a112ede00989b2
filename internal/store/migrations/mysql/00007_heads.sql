-- heads has the revision of each key's newest version, for a namespace's revisions up to its
-- watermark. The next revision is in heads as far as the watermark's key. Both tables start
-- empty, and the applier fills them.

-- +goose Up
CREATE TABLE IF NOT EXISTS heads (
  ns BIGINT NOT NULL,
  k VARBINARY(1020) NOT NULL,
  rev BIGINT NOT NULL,
  PRIMARY KEY (ns, k)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS watermarks (
  id BIGINT NOT NULL PRIMARY KEY,
  revision BIGINT NOT NULL DEFAULT 0,
  k VARBINARY(1020) NOT NULL DEFAULT ''
) ENGINE=InnoDB;

-- The names are inside the union, so that a condition on them is applied before any item is read.
CREATE OR REPLACE SQL SECURITY INVOKER VIEW config_item AS
SELECT m.app, m.env, m.config_key,
       CASE WHEN v.secret THEN NULL ELSE v.value END AS value,
       v.description, v.hot_reload, v.secret, v.rev AS version
FROM (
  SELECT CONVERT(n.app USING utf8mb4) COLLATE utf8mb4_bin AS app,
         CONVERT(n.env USING utf8mb4) COLLATE utf8mb4_bin AS env,
         CONVERT(p.k USING utf8mb4) COLLATE utf8mb4_bin AS config_key, p.ns, p.k, p.rev
  FROM namespaces n
  STRAIGHT_JOIN watermarks w ON w.id = n.id
  STRAIGHT_JOIN heads p ON p.ns = n.id AND p.rev <= w.revision
  WHERE w.revision = n.revision OR p.rev = (
    SELECT c.rev FROM versions c FORCE INDEX (versions_by_key) WHERE c.ns = p.ns AND c.k = p.k AND c.rev <= n.revision
    ORDER BY c.ns DESC, c.k DESC, c.rev DESC LIMIT 1)
  UNION ALL
  SELECT CONVERT(n.app USING utf8mb4) COLLATE utf8mb4_bin,
         CONVERT(n.env USING utf8mb4) COLLATE utf8mb4_bin,
         CONVERT(p.k USING utf8mb4) COLLATE utf8mb4_bin, p.ns, p.k, p.rev
  FROM namespaces n
  LEFT JOIN watermarks w ON w.id = n.id
  STRAIGHT_JOIN revisions r ON r.ns = n.id AND r.rev > COALESCE(w.revision, 0) AND r.rev <= n.revision
  STRAIGHT_JOIN versions p FORCE INDEX (PRIMARY) ON p.ns = r.ns AND p.rev = r.rev
  WHERE n.revision > COALESCE(w.revision, 0) AND (p.rev = n.revision OR p.rev = (
    SELECT c.rev FROM versions c FORCE INDEX (versions_by_key) WHERE c.ns = p.ns AND c.k = p.k AND c.rev <= n.revision
    ORDER BY c.ns DESC, c.k DESC, c.rev DESC LIMIT 1))
) m
STRAIGHT_JOIN versions v FORCE INDEX (PRIMARY) ON v.ns = m.ns AND v.rev = m.rev AND v.k = m.k
WHERE NOT v.deleted;
