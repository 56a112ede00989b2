//go:build !stack

package retention_test

import (
	"testing"

	"github.com/sluice/sluice/test/internal/nodetest"
)

// engine is the embedded default. The build tag stack runs the same tests on MySQL and Kafka.
func engine(*testing.T) []nodetest.Option { return nil }
