//go:build stack

package retention_test

import (
	"testing"

	"github.com/sluice/sluice/test/internal/nodetest"
)

func engine(t *testing.T) []nodetest.Option { return []nodetest.Option{nodetest.OnStack(t)} }
