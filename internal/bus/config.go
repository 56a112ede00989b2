package bus

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
)

const defaultPartitions = 6

// KafkaConfig says how to reach Kafka and how to create the topics that it lacks.
type KafkaConfig struct {
	// Brokers are host:port addresses, of which one must answer.
	Brokers []string `yaml:"brokers" env:"KAFKA_BROKERS"`
	// TopicPrefix starts the name of every topic and group. Empty means none.
	TopicPrefix string `yaml:"topicPrefix" env:"TOPIC_PREFIX"`
	// Partitions of a new topic; 0 means 6.
	Partitions int `yaml:"partitions" env:"KAFKA_PARTITIONS"`
	// ReplicationFactor of a new topic; 0 means 3, or the number of live brokers if that is less.
	ReplicationFactor int `yaml:"replicationFactor" env:"KAFKA_REPLICATION_FACTOR"`

	TLS bool `yaml:"tls" env:"KAFKA_TLS"`
	// CAFile holds, as PEM, the authorities to trust instead of the system's.
	CAFile string `yaml:"caFile" env:"KAFKA_CA_FILE"`
	// CertFile and KeyFile hold, as PEM, a client certificate and its key.
	CertFile string `yaml:"certFile" env:"KAFKA_CERT_FILE"`
	KeyFile  string `yaml:"keyFile" env:"KAFKA_KEY_FILE"`

	// SASLMechanism is PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512, or empty for no SASL.
	SASLMechanism string `yaml:"saslMechanism" env:"KAFKA_SASL_MECHANISM"`
	Username      string `yaml:"username" env:"KAFKA_USERNAME"`
	Password      string `yaml:"password" env:"KAFKA_PASSWORD"`
}

var legalPrefix = regexp.MustCompile(`^[A-Za-z0-9._-]{0,200}$`)

func (c KafkaConfig) validate() error {
	var errs []error
	if len(c.Brokers) == 0 {
		errs = append(errs, errors.New("no brokers; set SLUICE_KAFKA_BROKERS to host:port addresses, separated by commas"))
	}
	for i, broker := range c.Brokers {
		_, port, _ := net.SplitHostPort(broker)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.ContainsAny(broker, "/@, ") {
			// It is not quoted: somebody who writes a URL here may have put a password in it.
			errs = append(errs, fmt.Errorf("broker %d of SLUICE_KAFKA_BROKERS is not a plain host:port, such as kafka:9092", i+1))
		}
	}
	if !legalPrefix.MatchString(c.TopicPrefix) {
		errs = append(errs, fmt.Errorf("SLUICE_TOPIC_PREFIX is %q; use up to 200 letters, digits, dots, dashes and underscores",
			c.TopicPrefix))
	}
	if c.Partitions < 0 || c.Partitions > 10000 {
		errs = append(errs, fmt.Errorf("SLUICE_KAFKA_PARTITIONS is %d; use 1 to 10000", c.Partitions))
	}
	if c.ReplicationFactor < 0 || c.ReplicationFactor > 100 {
		errs = append(errs, fmt.Errorf("SLUICE_KAFKA_REPLICATION_FACTOR is %d; use 1 to 100", c.ReplicationFactor))
	}
	return errors.Join(errs...)
}

func (c KafkaConfig) tlsConfig() (*tls.Config, error) {
	if !c.TLS {
		if c.CAFile != "" || c.CertFile != "" || c.KeyFile != "" {
			return nil, errors.New("certificate files are set but TLS is off; set SLUICE_KAFKA_TLS=true")
		}
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CAFile != "" {
		pem, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, fmt.Errorf("SLUICE_KAFKA_CA_FILE: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("SLUICE_KAFKA_CA_FILE: %s holds no PEM certificate", c.CAFile)
		}
	}
	if c.CertFile != "" || c.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("SLUICE_KAFKA_CERT_FILE and SLUICE_KAFKA_KEY_FILE must name a PEM certificate and its key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (c KafkaConfig) mechanism() (sasl.Mechanism, error) {
	const choices = "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512"
	name := strings.ToUpper(c.SASLMechanism)
	algorithm := map[string]scram.Algorithm{"SCRAM-SHA-256": scram.SHA256, "SCRAM-SHA-512": scram.SHA512}[name]
	switch {
	case name == "" && c.Username == "" && c.Password == "":
		return nil, nil
	case name != "PLAIN" && algorithm == nil:
		return nil, fmt.Errorf("SLUICE_KAFKA_SASL_MECHANISM is %q; to log in, set it to %s", c.SASLMechanism, choices)
	case c.Username == "" || c.Password == "":
		return nil, fmt.Errorf("%s needs SLUICE_KAFKA_USERNAME and SLUICE_KAFKA_PASSWORD", name)
	case name == "PLAIN":
		return plain.Mechanism{Username: c.Username, Password: c.Password}, nil
	}
	mechanism, err := scram.Mechanism(algorithm, c.Username, c.Password)
	if err != nil { // its text quotes the password
		return nil, errors.New("SLUICE_KAFKA_USERNAME or SLUICE_KAFKA_PASSWORD has a character that SCRAM forbids")
	}
	return mechanism, nil
}
