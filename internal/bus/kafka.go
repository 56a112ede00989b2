package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	clientID       = "sluice"
	dialTimeout    = 3 * time.Second
	requestTimeout = 8 * time.Second
	pingTimeout    = 2 * time.Second
	pingLifetime   = time.Second
)

// Kafka is the production Bus. It uses kafka-go's requests and its group membership, but not its Writer
// or Reader, which hold messages back, reorder them after a failure and skip lost ones in silence.
type Kafka struct {
	cfg        KafkaConfig
	log        *slog.Logger
	metrics    metrics
	connector  connector
	client     *kafka.Client
	writes     writeLimits
	transport  *kafka.Transport
	scope      *scope
	disconnect context.CancelFunc
	throttled  rate.Sometimes // keeps a quota from flooding the log
	foreign    bool           // see NewForeign
	retention  time.Duration  // of the topics that it creates; 0 leaves it to the broker

	ensured atomic.Bool
	sound   sync.Map           // the topics that have passed by themselves, while not all do
	warned  sync.Map           // the warnings about topics that have been logged
	flights singleflight.Group // callers share one ping, and one pass over the topics

	// Only the one ping in flight touches these.
	pingAt  time.Time
	pingErr error
}

// NewKafka checks the settings and connects to nothing, so a service can start while Kafka is down.
// Its errors about settings match ErrMisconfigured. reg may be nil.
func NewKafka(cfg KafkaConfig, log *slog.Logger, reg prometheus.Registerer) (*Kafka, error) {
	tlsConfig, tlsErr := cfg.tlsConfig()
	mechanism, saslErr := cfg.mechanism()
	if err := errors.Join(cfg.validate(), tlsErr, saslErr); err != nil {
		return nil, misconfigured(err)
	}
	cfg.Partitions = cmp.Or(cfg.Partitions, defaultPartitions)

	connected, disconnect := context.WithCancel(context.Background())
	k := &Kafka{cfg: cfg, log: cmp.Or(log, slog.Default()), metrics: newMetrics(reg), scope: newScope(), disconnect: disconnect}
	k.throttled.Interval, k.writes = time.Minute, cfg.writeLimits()
	k.connector = connector{tls: tlsConfig, mechanism: mechanism}
	k.transport = &kafka.Transport{
		Context:        connected,
		Dial:           k.connector.dialWhile(connected),
		DialTimeout:    k.connector.timeout(),
		ClientID:       clientID,
		MetadataTopics: k.names(allTopics), // the default polls every topic of the cluster
	}
	k.client = &kafka.Client{Addr: kafka.TCP(cfg.Brokers...), Transport: k.transport, Timeout: requestTimeout}
	return k, nil
}

// name is Kafka's name for a topic or a group.
func (k *Kafka) name(short string) string { return k.cfg.TopicPrefix + short }

func (k *Kafka) names(shorts []string) []string {
	names := make([]string, len(shorts))
	for i, short := range shorts {
		names[i] = k.name(short)
	}
	return names
}

// Ping asks the leader of every partition of ImportBatches, at most once a second.
func (k *Kafka) Ping(ctx context.Context) error {
	return k.runShared(ctx, "ping", pingTimeout, func(ctx context.Context) error {
		if time.Since(k.pingAt) < pingLifetime {
			return k.pingErr
		}
		k.pingErr = k.retry(ctx, quickTries, func() error {
			if err := k.ensureTopicsIfNeeded(ctx, ImportBatches); err != nil {
				return err
			}
			_, err := k.offsets(ctx, ImportBatches, kafka.LastOffset)
			return err
		})
		k.pingAt = time.Now()
		return k.pingErr
	})
}

// runShared runs work once for all callers that ask at the same time. It goes on even if one of them gives up.
func (k *Kafka) runShared(ctx context.Context, name string, timeout time.Duration, work func(context.Context) error) error {
	done := k.flights.DoChan(name, func() (any, error) {
		ctx, leave, err := k.scope.enter(context.Background())
		if err != nil {
			return nil, err
		}
		defer leave()
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return nil, work(ctx)
	})
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return fmt.Errorf("waiting for Kafka: %w", ctx.Err())
	}
}

// Close ends publishing and subscriptions, waits for them, and closes every connection.
func (k *Kafka) Close() error {
	k.scope.close()
	k.disconnect()
	k.transport.CloseIdleConnections()
	return nil
}
