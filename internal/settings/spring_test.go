package settings

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheSpringBusTopicIsChecked(t *testing.T) {
	validate := func(topic string, environ ...string) error {
		s, err := Load("", append(environ, "SLUICE_SPRING_BUS_TOPIC="+topic))
		require.NoError(t, err)
		return s.Validate()
	}
	production := []string{"SLUICE_MYSQL_DSN=sluice@tcp(mysql)/sluice", "SLUICE_KAFKA_BROKERS=kafka:9092"}
	require.NoError(t, validate("springCloudBus", production...))
	require.ErrorContains(t, validate("springCloudBus"), "has no Kafka")
	require.ErrorContains(t, validate("spring bus", production...), "letters, digits")
	require.ErrorContains(t, validate("sluice.config-changed", production...), "Sluice's own topics")
}
