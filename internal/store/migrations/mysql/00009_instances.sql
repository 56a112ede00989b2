-- Who follows which namespace. Each process that serves reads has a row in trackers, which it
-- renews, and a row in instances for each layer of each instance that it has seen. Those
-- rows count only while their tracker is alive. None of this needs a backup.

-- +goose Up
CREATE TABLE IF NOT EXISTS trackers (
  id VARBINARY(36) NOT NULL PRIMARY KEY,
  seen_at BIGINT NOT NULL
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS instances (
  tracker VARBINARY(36) NOT NULL,
  id VARBINARY(32) NOT NULL,
  app VARBINARY(256) NOT NULL,
  env VARBINARY(128) NOT NULL,
  revision BIGINT NOT NULL,
  name VARBINARY(128) NOT NULL,
  principal VARBINARY(256) NOT NULL,
  client VARBINARY(32) NOT NULL,
  reads_app VARBINARY(256) NOT NULL,
  reads_envs VARBINARY(512) NOT NULL,
  PRIMARY KEY (tracker, id, app, env),
  KEY instances_by_namespace (app, env)
) ENGINE=InnoDB;
