//go:build stack

package compat

import (
	"testing"

	"github.com/sluice/sluice/test/internal/cluster"
)

// The consumers' metrics exist only on Kafka.
func TestProductionMetricsAreKept(t *testing.T) {
	keepsMetrics(t, cluster.New(t), "metrics-production.txt")
}
