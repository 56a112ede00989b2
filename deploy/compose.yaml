# Sluice on MySQL and Kafka, on one machine. docs/deploy.md has the steps.
name: sluice

x-sluice: &sluice
  image: sluice:dev # from `make image VERSION=dev`
  pull_policy: never
  environment:
    SLUICE_MYSQL_DSN: sluice:${MYSQL_PASSWORD:?set MYSQL_PASSWORD in deploy/.env}@tcp(mysql:3306)/sluice
    SLUICE_ADMIN_TOKEN: ${SLUICE_ADMIN_TOKEN:?set SLUICE_ADMIN_TOKEN in deploy/.env}
    SLUICE_SECRETS_KEY: ${SLUICE_SECRETS_KEY:?set SLUICE_SECRETS_KEY in deploy/.env, as docs/deploy.md shows}
    SLUICE_KAFKA_BROKERS: kafka:9092
    SLUICE_BLOB_URL: file:///data/blobs
    SLUICE_SPOOL_DIR: /spool
    TMPDIR: /spool
  volumes: [blobs:/data, /spool]
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on: [mysql, kafka] # a service waits for both by itself, and migrates the schema

services:
  api:
    <<: *sluice
    command: [serve, --only, "ingest,exporter"]
    ports: ["127.0.0.1:8080:8080"]
  reader: # for applications; api answers reads too
    <<: *sluice
    command: [serve, --only, reader]
    ports: ["127.0.0.1:8081:8080"]
  applier:
    <<: *sluice
    command: [serve, --only, applier]
  notifier:
    <<: *sluice
    command: [serve, --only, notifier]

  mysql:
    image: mysql:8.4
    command: [--innodb-buffer-pool-size=1G, --innodb-redo-log-capacity=1G]
    environment:
      MYSQL_DATABASE: sluice
      MYSQL_USER: sluice
      MYSQL_PASSWORD: ${MYSQL_PASSWORD}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes: [mysql:/var/lib/mysql]
    restart: unless-stopped

  kafka:
    image: apache/kafka:4.1.1
    ports: ["127.0.0.1:29092:29092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://:9093,HOST://:29092
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:29092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: [kafka:/var/lib/kafka/data]
    restart: unless-stopped

volumes:
  blobs:
  mysql:
  kafka:
