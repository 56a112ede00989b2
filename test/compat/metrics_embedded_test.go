//go:build !stack

package compat

import (
	"testing"

	"github.com/sluice/sluice/test/internal/cluster"
)

func TestEmbeddedMetricsAreKept(t *testing.T) {
	keepsMetrics(t, cluster.Embedded(t), "metrics.txt")
}
