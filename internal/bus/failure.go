package bus

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/sluice/sluice/internal/loop"
)

const (
	// quickTries gets past a stale connection or a stale leader, but does not wait out an outage.
	quickTries = 2
	// electionTries, about five seconds, also waits for a leader or a coordinator to be elected.
	electionTries = 8
	// untilDeadline leaves it to the context.
	untilDeadline = 0
)

// retry repeats attempt while it fails in a way that might be temporary. Every request to a broker must go
// through it, because after a failure it also drops stale connections and notes that a topic has gone missing.
func (k *Kafka) retry(ctx context.Context, tries int, attempt func() error) error {
	pauses := newBackoff()
	for try := 1; ; try++ {
		err := attempt()
		if err == nil || errors.Is(ctx.Err(), context.Canceled) || isAny(err, ErrTooLarge, ErrRefused, errClosed) {
			return err
		}
		// This drops the cached leaders, and pooled connections that would each fail or time out in turn.
		k.transport.CloseIdleConnections()
		if isMissingTopic(err) {
			k.ensured.Store(false)
			k.sound.Clear()
		}
		err = k.explain(err)
		if errors.Is(err, ErrMisconfigured) || try == tries || !loop.Sleep(ctx, pauses.NextBackOff(), nil) {
			return err
		}
	}
}

// explained is an error that already says where it happened and what to do.
type explained struct{ error }

func (e explained) Unwrap() error { return e.error }

func misconfigured(err error) error {
	return explained{fmt.Errorf("the Kafka bus is %w: %w", ErrMisconfigured, err)}
}

func (k *Kafka) explain(err error) error {
	var network *net.OpError
	refusedByTLS := errors.As(err, &network) && network.Op == "remote error" &&
		(strings.Contains(network.Error(), "certificate") || strings.Contains(network.Error(), "handshake failure"))

	var fix string
	switch {
	case errors.As(err, new(explained)):
		return err
	case isAny(err, kafka.SASLAuthenticationFailed, kafka.UnsupportedSASLMechanism, kafka.IllegalSASLState):
		fix = "check SLUICE_KAFKA_SASL_MECHANISM, SLUICE_KAFKA_USERNAME and SLUICE_KAFKA_PASSWORD"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		fix = "check SLUICE_KAFKA_CA_FILE, and that the broker's certificate names its address"
	case refusedByTLS:
		fix = "the broker wants a client certificate that it trusts: check SLUICE_KAFKA_CERT_FILE and SLUICE_KAFKA_KEY_FILE"
	case isAny(err, kafka.TopicAuthorizationFailed, kafka.GroupAuthorizationFailed, kafka.ClusterAuthorizationFailed):
		fix = fmt.Sprintf("allow this user Create, Describe, DescribeConfigs, Read and Write on topics, "+
			"and Read on groups, that start with %q", k.cfg.TopicPrefix)
	case isAny(err, kafka.InvalidReplicationFactor, kafka.InvalidPartitionNumber, kafka.InvalidConfiguration,
		kafka.InvalidTopic, kafka.PolicyViolation):
		fix = "check SLUICE_KAFKA_REPLICATION_FACTOR, SLUICE_KAFKA_PARTITIONS and SLUICE_TOPIC_PREFIX, or create the topics yourself"
	case isAny(err, io.EOF, io.ErrUnexpectedEOF):
		// A broker that is stopping and one that expects another protocol both just hang up.
		err = fmt.Errorf("%w (if it keeps hanging up, check that the TLS and SASL settings match its listener)", err)
	}
	if fix != "" {
		return misconfigured(fmt.Errorf("%w; %s", err, fix))
	}
	return explained{fmt.Errorf("request to Kafka at %s failed: %w", strings.Join(k.cfg.Brokers, ","), err)}
}

func isMissingTopic(err error) bool {
	return isAny(err, kafka.UnknownTopicOrPartition, protocol.ErrNoTopic, protocol.ErrNoPartition)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}
