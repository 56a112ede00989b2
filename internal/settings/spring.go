package settings

import (
	"errors"

	"github.com/sluice/sluice/internal/bus"
)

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
