package stacktest

import "strings"

// KafkaSettings adds lines, such as "connections.max.reauth.ms=2000", to the broker's settings.
func KafkaSettings(lines ...string) Option {
	return func(s *Stack) { s.settings = append(s.settings, "STACK_KAFKA_SETTINGS="+strings.Join(lines, "\n")) }
}
