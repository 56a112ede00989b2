// Package settings reads a process's settings: the defaults, then the YAML file
// that SLUICE_CONFIG names, then SLUICE_* variables. Commands lay flags on top.
package settings

import (
	"errors"
	"log/slog"
	"reflect"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/callback"
	"github.com/sluice/sluice/internal/policy"
)

// Settings is everything that can be set. docs/settings.md describes each field.
type Settings struct {
	Server    string `yaml:"server" env:"SERVER"`
	Token     string `yaml:"token" env:"TOKEN"`
	TokenFile string `yaml:"tokenFile" env:"TOKEN_FILE"`

	DataDir       string        `yaml:"dataDir" env:"DATA_DIR"`
	SpoolDir      string        `yaml:"spoolDir" env:"SPOOL_DIR"`
	Listen        string        `yaml:"listen" env:"LISTEN"`
	TLSCertFile   string        `yaml:"tlsCertFile" env:"TLS_CERT_FILE"`
	TLSKeyFile    string        `yaml:"tlsKeyFile" env:"TLS_KEY_FILE"`
	ShutdownGrace time.Duration `yaml:"shutdownGrace" env:"SHUTDOWN_GRACE"`
	LogLevel      slog.Level    `yaml:"logLevel" env:"LOG_LEVEL"`
	LogFormat     string        `yaml:"logFormat" env:"LOG_FORMAT"`

	MySQLDSN         string          `yaml:"mysqlDsn" env:"MYSQL_DSN"`
	MySQLCAFile      string          `yaml:"mysqlCaFile" env:"MYSQL_CA_FILE"`
	MySQLConnections int             `yaml:"mysqlConnections" env:"MYSQL_CONNECTIONS"`
	BlobURL          string          `yaml:"blobUrl" env:"BLOB_URL"`
	Kafka            bus.KafkaConfig `yaml:"kafka"`

	AdminToken string            `yaml:"adminToken" env:"ADMIN_TOKEN"`
	Principals []auth.Principal  `yaml:"principals" env:"-"`
	OIDC       []auth.Issuer     `yaml:"oidc" env:"-"`
	Protect    policy.Protection `yaml:"protect" env:"-"`
	Limits     Limits            `yaml:"limits"`
	Callbacks  callback.Config   `yaml:"callbacks"`
	Secrets    Secrets           `yaml:"secrets"`
	SpringBus  SpringBus         `yaml:"springBus"`
	Nacos      Nacos             `yaml:"nacos"`

	Import   Import            `yaml:"import"`
	Applier  Applier           `yaml:"applier"`
	Rules    []policy.RuleSpec `yaml:"rules" env:"-"`
	Rollouts Rollouts          `yaml:"rollouts"`

	Reader    Reader    `yaml:"reader"`
	Export    Export    `yaml:"export"`
	Retention Retention `yaml:"retention"`
}

// Limits keep one principal from crowding the others out.
type Limits struct {
	// Waiting bounds a principal's requests in progress in one process, apart from its reads of configuration.
	Waiting int `yaml:"waiting" env:"LIMIT_WAITING"`
	// Watchers bounds the reads that wait for a change in one process, whoever they are from.
	Watchers int `yaml:"watchers" env:"LIMIT_WATCHERS"`
	// Queued bounds a principal's imports, and apart from them its exports, that have not settled.
	Queued int `yaml:"queued" env:"LIMIT_QUEUED"`
}

// Import tunes the ingest service.
type Import struct {
	BatchRows int `yaml:"batchRows" env:"BATCH_ROWS"`
	// SendWindow is how many of an import's batches may be sent but not yet staged.
	SendWindow int `yaml:"sendWindow" env:"SEND_WINDOW"`
	// LargeWorkers is how many large imports one process holds in memory at once.
	LargeWorkers int `yaml:"largeWorkers" env:"LARGE_WORKERS"`
	// Memory is how much each of them may take.
	Memory          Bytes  `yaml:"memory" env:"IMPORT_MEMORY"`
	DefaultEncoding string `yaml:"defaultEncoding" env:"DEFAULT_ENCODING"`
	// SecretKeys are added to the patterns that every site has.
	SecretKeys []string `yaml:"secretKeys" env:"SECRET_KEYS"`
}

// Applier tunes the applier service.
type Applier struct {
	// Writers is how many batches one process stages at once.
	Writers int `yaml:"writers" env:"APPLIER_WRITERS"`
	// RowsPerSecond limits one process. Zero is no limit.
	RowsPerSecond int `yaml:"rowsPerSecond" env:"APPLIER_ROWS_PER_SECOND"`
}

// Defaults returns the settings of the embedded default.
func Defaults() Settings {
	const day = 24 * time.Hour
	return Settings{
		DataDir: "./sluice-data", Listen: "127.0.0.1:8080", ShutdownGrace: 20 * time.Second,
		MySQLConnections: 24,
		Kafka:            bus.KafkaConfig{TopicPrefix: "sluice."},
		Limits:           Limits{Waiting: 256, Watchers: 20_000, Queued: 1000},
		Import:           Import{BatchRows: 500, SendWindow: 24, LargeWorkers: 1, Memory: 600 << 20},
		Applier:          Applier{Writers: 2},
		Reader:           Reader{Memory: 192 << 20},
		Export:           Export{Workers: 4, Timeout: 30 * time.Minute, URLLifetime: 30 * time.Minute, TimeZone: "UTC"},
		Retention:        Retention{Interval: time.Hour, Previews: 7 * day, Files: 30 * day, Exports: 7 * day, KeepRevisions: 10},
	}
}

// Embedded reports whether the process runs on SQLite and an in-memory bus.
func (s *Settings) Embedded() bool { return s.MySQLDSN == "" }

// Reader tunes the reader service.
type Reader struct {
	// Memory bounds the snapshots and encoded replies that one process holds.
	Memory Bytes `yaml:"memory" env:"READER_MEMORY"`
}

// NeedRestart returns the top-level keys in which next differs from s, apart from what a running process reloads.
func (s *Settings) NeedRestart(next Settings) (keys []string) {
	next.Principals, next.OIDC, next.Rules, next.Protect = s.Principals, s.OIDC, s.Rules, s.Protect
	next.Export.Reports = s.Export.Reports
	before, after := reflect.ValueOf(*s), reflect.ValueOf(next)
	for i := range before.NumField() {
		if !reflect.DeepEqual(before.Field(i).Interface(), after.Field(i).Interface()) {
			keys = append(keys, before.Type().Field(i).Tag.Get("yaml"))
		}
	}
	return keys
}

// Nacos has a reader serve the clients of Nacos 2 and 3, which speak gRPC.
type Nacos struct {
	// Listen is a host and a port, which clients expect 1000 above the HTTP one. Empty is off.
	Listen string `yaml:"listen" env:"NACOS_LISTEN"`
}

// SpringBus has the notifier refresh Spring applications through Spring Cloud Bus.
type SpringBus struct {
	// Topic is the Kafka topic's whole name, with no prefix added. Empty is off.
	Topic string `yaml:"topic" env:"SPRING_BUS_TOPIC"`
}

func (b SpringBus) validate(kafka bus.KafkaConfig) error {
	switch {
	case b.Topic == "":
		return nil
	case len(kafka.Brokers) == 0:
		return errors.New("springBus.topic is set, but the embedded default has no Kafka; " +
			"unset it, or set SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS")
	case !bus.LegalTopic(b.Topic):
		return errors.New("springBus.topic must be up to 249 letters, digits, dots, dashes and underscores, such as springCloudBus")
	case kafka.Owns(b.Topic):
		return errors.New("springBus.topic is one of Sluice's own topics; name the one that Spring Cloud Bus uses, such as springCloudBus")
	}
	return nil
}
